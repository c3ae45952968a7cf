"""Reads MathJax's parse of a formula back into Python's syntax, by the conventions of a textbook."""

import ast
import unicodedata

from course_report.derive.parsing import subscripted, variables

SPELLINGS = {"lamda": "lam", "lunate epsilon symbol": "eps", "script small l": "ell", "phi symbol": "phi"}
ACCENTS = {"^": "hat", "¯": "bar", "~": "tilde"}
CLOSERS = {"(": ")", "[": "]", "{": "}", "|(": "|)", "‖(": "‖)"}
FUNCTIONS = {"exp", "det", "tr", "diag", "tanh", "max", "min", "Var", "Cov"}
ENDS = {*CLOSERS.values(), "+", "−", ",", "⊙", "=", "≤", "≥", "<", ">", "≠", "→", "⇔", "words", None}


def tokens(node):
    """The symbols in reading order. Scripts and the parts of a fraction are put in braces."""
    parts = [tokens(child) for child in node.children]
    braced = [["{", *part, "}"] for part in parts]
    match node.kind:
        case "mo" if node.text in ("|", "‖", "∥"):
            return [node.text.replace("∥", "‖") + ("(" if node.role == "OPEN" else ")")]
        case "mi" | "mn" | "mo":
            return [node.text] if node.text not in ("", "\u2061") else []
        case "mtext":
            return ["words"] if node.text.strip() else []
        case "mfrac":
            return ["frac", *braced[0], *braced[1]]
        case "msqrt":
            return ["√", "{", *(token for part in parts for token in part), "}"]
        case "msub" | "munder":
            return [*parts[0], "_", *braced[1]]
        case "msup":
            return [*parts[0], "^", *braced[1]]
        case "msubsup" | "munderover":
            return [*parts[0], "_", *braced[1], "^", *braced[2]]
        case "mover":
            return [f"{spelled(parts[0][0])}_{ACCENTS[parts[1][0]]}"]
    return [token for part in parts for token in part]


def spelled(letter):
    if letter.isascii():
        return letter
    name = unicodedata.name(letter).lower().removeprefix("greek ")
    word = name.partition("letter ")[2] or name
    word = SPELLINGS.get(word, word)
    return word.title() if "capital" in name else word


class Reader:
    def __init__(self, symbols, functions=()):
        self.symbols, self.functions = list(symbols), {"sigma", *functions}

    def peek(self, count=1):
        return self.symbols[:count] if count > 1 else next(iter(self.symbols), None)

    def take(self, *expected):
        found = self.symbols[: len(expected)] == list(expected)
        del self.symbols[: len(expected) * found]
        return found

    def enclosed(self):
        closer = CLOSERS[self.symbols.pop(0)]
        parts = [self.sum()]
        while self.take(","):
            parts.append(self.sum())
        assert self.take(closer), self.symbols
        return ", ".join(parts)

    def raw(self):
        """The symbols between a pair of braces."""
        depth, found = 0, []
        while depth or not found:
            found.append(self.symbols.pop(0))
            depth += {"{": 1, "}": -1}.get(found[-1], 0)
        return found[1:-1]

    def sum(self):
        text = "-" * self.take("−") + self.product()
        if self.take("⊙"):
            return f"hadamard({text}, {self.product()})" + self.more()
        return text + self.more()

    def more(self):
        text = ""
        while self.peek() in ("+", "−"):
            text += self.symbols.pop(0).replace("−", "-") + self.product()
        return text

    def product(self):
        factors = [self.factor()]
        while self.peek() not in ENDS:
            if not self.take("⋅") and factors[-1].replace(".", "").isdecimal():
                assert self.peek() != "frac" and not self.peek().isdecimal(), "reads as one number"
            factors.append(self.factor())
        return f"({'*'.join(factors)})"

    def factor(self):
        """Σ, log and their like reach to the end of the product."""
        if self.peek() in ("∑", "∏"):
            function = {"∑": "Sum", "∏": "Product"}[self.symbols.pop(0)]
            assert self.take("_")
            letter, *start = self.raw()
            assert start == ["=", "1"] and self.take("^")
            size = "".join(map(spelled, self.raw()))
            return f"{function}({self.product()}, {spelled(letter)}, {size})"
        if self.take("log"):
            base = f", {self.enclosed()}" if self.take("_") else ""
            return f"log({self.product()}{base})"
        if self.take("∇", "_"):
            by = self.enclosed()
            return f"{'hessian' if self.take('^', '{', '2', '}') else 'grad'}({self.product()}, {by})"
        if self.peek(2) in (["lim", "_"], ["max", "_"], ["min", "_"]):
            function, _ = self.symbols.pop(0), self.symbols.pop(0)
            letter, *rest = self.raw()
            assert rest == (["→", "∞"] if function == "lim" else [])
            return f"{function.replace('lim', 'limit')}({self.product()}, {spelled(letter)})"
        if self.peek(3) == ["frac", "{", "∂"]:
            return self.derivative()
        text = self.atom()
        while self.peek() in ("^", "!"):
            if self.take("!"):
                text = f"factorial({text})"
            else:
                self.take("^")
                text = f"({text}).T" if self.take("{", "⊤", "}") else f"({text})**({self.enclosed()})"
        return text

    def derivative(self):
        self.take("frac")
        top, bottom = Reader(self.raw()[1:]), Reader(self.raw())
        order, by, function = int(top.enclosed().strip("()")) if top.take("^") else 1, [], "diff"
        while bottom.take("∂"):
            variable = bottom.atom()
            if bottom.take("^", "{", "⊤", "}"):
                function = "jacobian"
            by[:0] = [variable] * (int(bottom.enclosed().strip("()")) if bottom.take("^") else 1)
        assert order == len(by)
        return f"{function}({top.atom() if top.symbols else self.product()}, {', '.join(by)})"

    def atom(self):
        if self.take("frac"):
            return f"(({self.enclosed()})/({self.enclosed()}))"
        if self.take("√"):
            return f"sqrt({self.enclosed()})"
        if self.peek() in CLOSERS:
            text = {"|(": "abs", "‖(": "norm"}.get(self.peek(), "") + f"({self.enclosed()})"
            return f"{text}[{', '.join(self.subscripts())}]" if self.take("_") else text
        name = spelled(self.symbols.pop(0))
        indices = self.subscripts() if self.take("_") else []
        while self.peek(3)[:2] == ["^", "{"] and self.symbols[2] in "∗′″":
            self.take("^")
            name += "".join({"∗": "_star", "′": "_prime", "″": "_prime_prime"}[sign] for sign in self.raw())
        if name.replace("_prime", "") in {*FUNCTIONS, *self.functions} and self.peek() == "(":
            return f"{'trace' if name == 'tr' else name}({self.enclosed()})"
        return f"{name}[{', '.join(indices)}]" if indices else name

    def subscripts(self):
        written = self.raw()
        if all(symbol.isalpha() and len(symbol) == 1 for symbol in written):
            return list(map(spelled, written))
        return Reader(["{", *written, "}"]).enclosed().split(", ")


def structure(node, ranges):
    """A formula, apart from what print leaves out: brackets within a product, and which synonym was typed."""

    def of(text):
        return structure(ast.parse(text, mode="eval").body, ranges)

    def factors(part):
        found = structure(part, ranges)
        return list(found[1:]) if found[0] == "*" else [found]

    def product(*parts):
        rest = [part for part in parts if part != ("-",)]
        return ("*", *[("-",)] * (len(parts) - len(rest)), *rest)

    match node:
        case ast.Constant(number):
            return (number,)
        case ast.Name(name):
            stem, *suffixes = name.replace("epsilon", "eps").split("_")
            if stem[-1].isdecimal():
                stem, suffixes = stem[:-1], [stem[-1], *suffixes]
            marks = sorted(s for s in suffixes if s in ("hat", "bar", "tilde", "star", "prime"))
            return ("name", stem, marks, [of(s) for s in suffixes if s not in marks])
        case ast.Subscript():
            whole, written = subscripted(node, ranges)
            found, indices = structure(whole, ranges), [structure(part, ranges) for part in written]
            return (*found[:3], found[3] + indices) if isinstance(whole, ast.Name) else ("at", found, indices)
        case ast.UnaryOp(_, operand):
            return product(("-",), *factors(operand))
        case ast.BinOp(left, ast.Mult() | ast.MatMult(), right):
            return product(*factors(left), *factors(right))
        case ast.BinOp(top, ast.Div(), bottom):
            above = factors(top)
            fraction = ("Div", [part for part in above if part != ("-",)], structure(bottom, ranges))
            return product(*[("-",)] * above.count(("-",)), fraction) if ("-",) in above else fraction
        case ast.BinOp(left, sign, right):
            return (type(sign).__name__, structure(left, ranges), structure(right, ranges))
        case ast.Attribute(value):
            return ("T", structure(value, ranges))
    function, texts = node.func.id, list(map(ast.unparse, node.args))
    synonyms = {"dot": "({0}).T * ({1})", "sqnorm": "norm({0})**2", "inv": "({0})**-1", "exp": "e**({0})"}
    if function in synonyms:
        return of(synonyms[function].format(*texts))
    if function in ("Sum", "Product") and len(texts) == 2:
        texts.append(ranges[texts[1]])
    if function == "diff":
        texts[1:] = map(ast.unparse, variables(node.args[1:]))
    return (function, *map(of, texts))
