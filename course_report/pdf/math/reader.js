// Drives MathJax. readAll takes one notebook's formulas, and returns for each a MathML tree or an error.

const { input, core, adaptors, handlers } = MathJax._;
const TexError = input.tex.TexError.default;
const parserMethods = input.tex.TexParser.default.prototype;
const { TextParser } = input.tex.textmacros.TextParser;
const { TEXCLASS, TEXCLASSNAMES } = core.MmlTree.MmlNode;

const MACRO_STEPS = 5000;
const STEPS_PER_CHARACTER = 4;
const MAX_DEPTH = 100;
const MAX_COLUMN_PAIRS = 100;
// MathJax's time grows with the square of these two.
const MAX_ROW_LENGTH = 2000;
const MAX_CHEMISTRY_LENGTH = 500;
const TOO_DEEP = "it is nested too deeply";
// JupyterLab's packages, less the one that needs a screen and the one that hides error messages.
const PACKAGES = input.tex.AllPackages.AllPackages.filter((name) => !["bussproofs", "noerrors"].includes(name));

handlers.html_ts.RegisterHTMLHandler(adaptors.liteAdaptor.liteAdaptor());

// Characters that MathJax 4 spaces differently, with their TeX classes.
const SIGNS = new Map([[".", TEXCLASS.ORD], ["×", TEXCLASS.BIN], ["÷", TEXCLASS.BIN]]);
// MathJax would set a typed accent, as in θ̂, beside its letter.
const ACCENTS = { "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot", "\u20d7": "vec" };

let stepsLeft = 0;
const { parse, GetArgument, GetDelimiter } = parserMethods;
parserMethods.parse = function (kind, symbol) {
  // MathJax counts macros within one group only, so macros that double in nested groups would never end.
  if (--stepsLeft < 0) throw new TexError("Runaway", "its macros expand too far");
  const character = kind === "character" ? symbol[1] : "";
  if (this instanceof TextParser) {
    // Colab and the classic Notebook print \text{fan_in}, and its meaning is plain.
    if (/^[_^&#]$/.test(character)) return (this.text += character);
  } else if (character && ACCENTS[this.string[this.i]]) {
    this.string = `\\${ACCENTS[this.string[this.i]]}{${character}}${this.string.slice(this.i + 1)}`;
    return (this.i = 0);
  } else if (SIGNS.has(character) && !(character === "." && /\d/.test(this.string.charAt(this.i)))) {
    return this.Push(this.create("token", "mo", { texClass: SIGNS.get(character) }, character));
  }
  return parse.call(this, kind, symbol);
};

parserMethods.GetArgument = function (command, optional) {
  const value = GetArgument.call(this, command, optional);
  if (["\\ce", "\\pu"].includes(command) && value.length > MAX_CHEMISTRY_LENGTH) {
    throw new TexError("Runaway", "its chemistry is too long");
  }
  if (!String(command).startsWith("\\begin{")) return value;
  // MathJax lays out as many columns as \begin{alignat}{n} asks for.
  if (parseInt(value, 10) > MAX_COLUMN_PAIRS) throw new TexError("Runaway", "it asks for too many columns");
  return command === "\\begin{array}" ? plainColumns(value) : value;
};

// Delimiters are not expanded, so \left\lang needs its own translation.
parserMethods.GetDelimiter = function (command, braced) {
  this.string = this.string.slice(0, this.i) + this.string.slice(this.i).replace(/^\s*\\([lr]ang)\b/, "\\$1le");
  return GetDelimiter.call(this, command, braced);
};

// MathJax 3 picks l, c, r, | and : out of an array's columns, even from within p{2cm}, and drops the rest.
function plainColumns(written) {
  const columns = written
    .replace(/[pmb]\s*\{[^{}]*\}/g, "l")
    .replace(/@\s*\{(\s|\\[,:;! ]|\\q?quad)*\}/g, "")
    .replace(/\*\s*\{?(\d\d?)\}?\s*(?:\{([^{}]*)\}|(\w))/g, (_, count, many, one) => (many ?? one).repeat(count));
  if (/[^lcr|:\s{}]/.test(columns)) throw new TexError("Columns", "the columns %1 are not supported", written);
  return columns;
}

// Jupyter numbers nothing by itself. We number what has a label, so that references work, and skip `taken`.
function numberLabelledOnly(tags, prefix, taken) {
  const { getTag, finalize, tag } = tags;
  const used = { automatic: new Set(), byHand: new Set() };
  tags.tag = function (text, bare) {
    if (text) used.byHand.add(text.replace(/^\((.*)\)$/, "$1").trim());
    tag.call(this, text, bare);
  };
  tags.autoTag = function () {
    if (!this.label || this.currentTag.tag != null) return;
    do this.counter++; while (taken.has(prefix + this.counter));
    used.automatic.add(prefix + this.counter);
    tag.call(this, prefix + this.counter, false);
  };
  tags.getTag = function (force) {
    if (this.currentTag.taggable) this.autoTag();
    else if (this.label && this.stack.length) this.stack[this.stack.length - 1].labelId = this.label; // as in split
    return this.currentTag.tag ? getTag.call(this, force) : null;
  };
  tags.finalize = function (node, env) {
    if (env.display && !this.currentTag.env) this.autoTag();
    return this.currentTag.tag ? finalize.call(this, node, env) : node;
  };
  return used;
}

function prepare(node) {
  if (node.childNodes?.length > MAX_ROW_LENGTH) throw new TexError("Runaway", "a row of it is too long");
  if (node.kind === "mfrac") node.texClass ??= TEXCLASS.ORD; // or \log would touch a fraction before it
}

// The space on either side, as MathJax's own renderers find it.
function spaces(node) {
  if (!node.hasSpacingAttributes()) return [node.texSpacing(), ""];
  if (node.parent.isEmbellished && node.parent.kind !== "math" && node.parent.coreMO() === node.coreMO()) {
    return ["", ""];
  }
  return ["lspace", "rspace"].map((side) => String(node.coreMO().attributes.getExplicit(side) ?? ""));
}

function plain(node, depth) {
  if (depth > MAX_DEPTH) throw new TexError("Runaway", TOO_DEEP);
  const get = (name) => node.attributes.get(name);
  const tree = {
    kind: node.isInferred || ["TeXAtom", "MathChoice"].includes(node.kind) ? "mrow" : node.kind,
    attributes: {},
    role: TEXCLASSNAMES[node.texClass] ?? "",
    size: ["inline", "script", "sscript"][Math.min(get("scriptlevel"), 2)] ?? "inline",
  };
  if (tree.size === "inline" && get("displaystyle")) tree.size = "display";
  if (node.parent) [tree.before, tree.after] = spaces(node);
  for (const [name, value] of Object.entries(node.attributes.getAllAttributes())) {
    tree.attributes[name] = String(value);
  }
  if (node.isToken) {
    tree.text = node.getProperty("primes") ?? node.getText();
    tree.variant = get("mathvariant");
    tree.traits = ["stretchy", "largeop", "movablelimits", "accent"].filter((name) => get(name) === true);
  } else {
    tree.children = node.childNodes.map((child) => plain(child, depth + 1));
  }
  return tree;
}

function readAll(formulas, prefix, commands, taken = new Set()) {
  // The physics package redefines common commands, such as \div, so it waits to be asked for.
  const withPhysics = formulas.some(([source]) => /\\require\s*\{physics\}/.test(source));
  const tex = new input.tex_ts.TeX({
    ...commands,
    packages: withPhysics ? [...PACKAGES, "physics"] : PACKAGES,
    tags: "ams",
    maxBuffer: 64 * 1024,
    noundefined: { color: "undefined" },
    formatError: (_, error) => { throw error; },
  });
  const document = MathJax._.mathjax.mathjax.document("", { InputJax: tex });
  tex.postFilters.add(({ data }) => void data.root.walkTree(prepare), -10); // before MathJax's own
  const used = numberLabelledOnly(tex.parseOptions.tags, prefix, taken);

  function read(item) {
    stepsLeft = MACRO_STEPS + STEPS_PER_CHARACTER * item.math.length;
    try {
      const root = tex.compile(item, document);
      root.setTeXclass(null);
      return plain(root, 0);
    } catch (error) {
      if (error instanceof TexError) return error.message;
      return /stack/.test(error.message) ? TOO_DEEP : `MathJax fails on it: ${error.message}`;
    }
  }

  const items = formulas.map(([source, display]) => new document.options.MathItem(source, tex, display));
  const trees = items.map(read);
  if (!taken.size && [...used.automatic].some((number) => used.byHand.has(number))) {
    return readAll(formulas, prefix, commands, used.byHand);
  }
  // A formula that refers forwards is read again, now that all labels are known.
  return items.map((item, index) => (item.inputData.recompile ? read(item) : trees[index]));
}
