"""Commands of KaTeX, which typesets notebooks in VS Code, that MathJax lacks. From KaTeX's own list."""

# Each expansion, and its names.
SYNONYMS = {
    r"\mathbb{R}": "R Reals reals",
    r"\mathbb{N}": "N natnums",
    r"\mathbb{Z}": "Z",
    r"\mathbb{C}": "Complex cnums",
    r"\operatorname*{\mathrm{arg\,max}}": "argmax",
    r"\operatorname*{\mathrm{arg\,min}}": "argmin",
    r"\operatorname*{plim}": "plim",
    r"\boldsymbol": "bm",
    r"\mathbf": "bold",
    r"\textit": "emph",
    r"\underline": "underbar",
    r"\rightarrow": "rarr",
    r"\leftarrow": "larr",
    r"\leftrightarrow": "harr lrarr",
    r"\uparrow": "uarr",
    r"\downarrow": "darr",
    r"\Rightarrow": "rArr Rarr",
    r"\Leftarrow": "lArr Larr",
    r"\Leftrightarrow": "hArr Harr lrArr Lrarr",
    r"\Uparrow": "uArr Uarr",
    r"\Downarrow": "dArr Darr",
    r"\langle": "lang",
    r"\rangle": "rang",
    r"\mathopen{⟦}": "llbracket",
    r"\mathclose{⟧}": "rrbracket",
    r"\in": "isin",
    r"\subset": "sub",
    r"\subseteq": "sube",
    r"\supseteq": "supe",
    r"\emptyset": "empty",
    r"\exists": "exist",
    r"\infty": "infin",
    r"\pm": "plusmn",
    r"\cdot": "sdot",
    r"\bullet": "bull",
    r"\dagger": "dag",
    r"\ddagger": "ddag Dagger",
    r"\aleph": "alef alefsym",
    r"\vartheta": "thetasym",
    r"\Re": "real",
    r"\Im": "image",
    r"\coloneq": "colonequals",
    r"\:": "medspace",
    r"\;": "thickspace",
    r"\enspace": "enskip",
}
# The Greek capitals that look like Latin ones.
CAPITALS = {"Chi": "X", "Eta": "H", "Rho": "P"} | {
    name: name[0]
    for name in ["Alpha", "Beta", "Epsilon", "Zeta", "Iota", "Kappa", "Mu", "Nu", "Omicron", "Tau"]
}
COLOURS = ["blue", "gray", "green", "orange", "pink", "purple", "red"]

SHORTHANDS = {
    **{name: expansion for expansion, names in SYNONYMS.items() for name in names.split()},
    **{name: rf"\mathrm{{{letter}}}" for name, letter in CAPITALS.items()},
    **{name: rf"\textcolor{{{name}}}" for name in COLOURS},
}
