// The look of every PDF, and the functions that elements.py and tables.py call.

#let theme = rgb("#0b5a8a")
#let muted = luma(95)
#let part = state("part", none)  // in the running head, for the title: the assignment, in the combined report
#let head-level = state("head-level", 1)

#let alarm = rgb("#b3261e")
#let (line-length, top-margin, bottom-margin) = (6.2in, 0.9in, 0.8in)

// Gaps and cells in doubt are marked where they stand, and listed on the first page: JupyterLab's menu shows no warnings.
#let gap-here() = [#metadata(none)<gap>]
#let in-red(body) = text(0.9em, fill: alarm, hyphenate: false)[\[#body\]]
#let gap(body) = gap-here() + in-red(body)
#let spell-out(codes, body) = {  // the characters that no font has
  show regex(codes.keys().sorted(key: key => -key.len()).map(key => key.codepoints().map(c => "\\x{" + str(c.to-unicode(), base: 16) + "}").join()).join("|")): it => gap(codes.at(it.text))
  body
}
#let cell-state(number, state) = block(sticky: true, [#metadata((number, state))<cell-state>] + in-red[Cell #number: #lower(state)])
#let listed(items, most) = {
  let shown = if items.len() > most { (..items.slice(0, most), [#(items.len() - most) more]) } else { items }
  shown.join(", ", last: " and ")
}
#let notice() = {
  set text(9pt, fill: alarm, hyphenate: false)
  set par(justify: false, leading: 0.4em)
  for state in ("Failed", "Out of date", "Never run", "Run out of order") {
    let marks = query(<cell-state>).filter(mark => mark.value.last() == state)
    let cells = marks.map(mark => [cell~#mark.value.first() (page~#mark.location().page())])
    if cells != () [#state: #listed(cells, 2). ]
  }
  let pages = query(<gap>).map(mark => str(mark.location().page())).dedup()
  if pages != () [What could not be printed is marked in red on #if pages.len() == 1 [page] else [pages] #listed(pages, 12).]
}

// For floats.py: where the flow had got to, which a block that starts the next page leaves behind.
#let spot(..facts) = [#metadata(facts.pos())<spot>]
// It goes before a heading, not in its show rule: there, the heading's own location would be left behind too.
#let so-far() = place(spot("before"))
#let kept-with-next(sticky: true, ..style, body) = block(sticky: sticky, ..style, place(spot("lead")) + body)

#let running-head(title) = context {
  let page-here = here().page()
  let opening = query(heading).filter(h => h.level <= head-level.get() and h.location().page() <= page-here)
  if page-here == 1 { notice() } else {
    set text(9pt, fill: muted)
    set par(justify: false)
    show image: none
    let current = opening.at(-1, default: none)
    let name = part.at(if current == none { here() } else { current.location() })
    grid(
      columns: (auto, auto), align: (left, right), column-gutter: 2em,
      smallcaps(if name == none { title } else { name }),
      if current != none and current.location().page() < page-here { block(width: 100%, emph(current.body)) },
    )
  }
}

#let book(title, author, paper, body) = {
  set document(title: title, author: author)
  let side = (if paper == "a4" { 210mm } else { 8.5in } - line-length) / 2  // lines are as long on either paper
  set page(paper, margin: (x: side, top: top-margin, bottom: bottom-margin), numbering: "1", header: running-head(title))
  set text(font: ("Libertinus Serif", "New Computer Modern Math", "DejaVu Sans Mono"), size: 11pt, lang: "en")
  set par(justify: true, leading: 0.62em, spacing: 0.95em)
  set list(indent: 0.6em)
  set enum(indent: 0.6em)
  // A formula resets a weight but not Typst's increment, which would make a scalar look like a vector.
  set strong(delta: 0)
  show strong: set text(weight: "bold")
  show emph: it => text(style: "italic", it.body)  // Typst's own would turn a formula's italic words upright
  show link: set text(fill: theme)
  show heading: set text(fill: theme, hyphenate: false)
  show heading: set par(justify: false)
  show heading: it => {
    set text(size: (17pt, 13pt, 11pt).at(it.depth - 1, default: 11pt))
    kept-with-next(above: 1.5em, below: 0.8em, it.body)
  }
  show raw.where(block: false): it => {
    show regex("\S{30,}"): run => run.text.clusters().map(box).join()
    it
  }
  show outline.entry.where(level: 1): set block(above: 0.85em)
  body
}

#let title-block(title, author) = {
  set par(justify: false)
  block(below: 1.6em, width: 100%, stroke: (bottom: 0.8pt + theme), inset: (bottom: 1em), {
    block(text(23pt, weight: "bold", fill: theme, hyphenate: false, title))
    if author != "" { block(text(13pt, author)) }
  })
}

#let breakable(word) = word.clusters().map(box).join()
#let anchor(name) = [#metadata(none)#label(name)]
#let link-to(name, words) = context if query(label(name)).len() == 1 { link(label(name), words) } else { words }
#let rule() = line(length: 100%, stroke: 0.5pt + luma(170))
#let new-page() = colbreak(weak: true)  // unlike pagebreak, it may stand inside a block
#let progress-bar(share) = box(width: 10em, height: 0.6em, fill: luma(225), align(left, rect(width: share, height: 100%, fill: theme)))
#let aside(body) = text(9pt, fill: muted, body)
#let check-note(body) = block(above: 0.3em, width: 100%, align(right, text(8pt, fill: muted, body)))
#let quotation(body) = block(inset: (left: 1em, y: 0.3em), stroke: (left: 1.5pt + luma(190)), body)
#let answer(sticky, body) = so-far() + context kept-with-next(
  sticky: sticky,
  width: 100%, inset: (x: 10pt, y: 9pt), fill: rgb("#edf4f9"), stroke: (left: 2.5pt + theme), above: 1em, below: 1.1em,
  breakable: measure(body, width: line-length).height > 150pt, body,
)

#let ink = (comment: luma(105), string: rgb("#1d6b3a"), number: rgb("#a8480b"), keyword: rgb("#7a2a8c"), name: theme)
// A line that wraps goes on further right than it began, by a step that no nested block would take.
#let code-lines(lines, gap: 0.5em) = {
  let (character, step, deepest) = (0.602em, 6, 40)
  set par(justify: false, leading: gap, spacing: gap)
  set text(font: "DejaVu Sans Mono", hyphenate: false, ligatures: false, overhang: false)
  for (number, (indent, line)) in lines.enumerate(start: 1) {
    let body = par(hanging-indent: (calc.min(indent, deepest) + step) * character, line)
    let is-kept-with-next = number < lines.len() and number in (1, lines.len() - 1)
    if is-kept-with-next { block(sticky: true, spacing: gap, body) } else { body }
  }
}
#let listing(kind, scale, lines) = {
  set text(8pt)
  let fill = (code: luma(247), error: rgb("#fdeeee")).at(kind, default: none)
  block(width: 100%, inset: 5pt, above: 0.7em, below: 0.7em, fill: fill, text(scale * 1em, code-lines(lines)))
}

#let picture(file, width, height) = box(width: if type(width) == ratio { width } else { auto }, layout(room => {
  let natural = measure(image(file, width: if type(width) == ratio { room.width } else { width }, height: height, fit: "contain"))
  let shrink = calc.min(1, room.width / natural.width, 8in / natural.height)
  image(file, width: natural.width * shrink, height: natural.height * shrink, fit: "contain")
}))

#let caption(number, words) = pad(x: 1.5em, align(center, block(align(left, text(9.5pt)[*#number.* #words]))))
#let table-title(words) = block(sticky: true, width: 100%, above: 1.3em, below: 0.6em, align(center, text(9.5pt, words)))
#let captioned-figure(number, words, body) = {
  block(below: 0.6em, width: 100%, align(center, body))
  caption(number, words)
}
#let captioned-table(number, words, body) = block(width: 100%, above: 1.3em, below: 1.3em, {
  block(sticky: true, width: 100%, caption(number, words))
  body
})

// A figure or short table, in one piece. floats.py lists those that go to the top of the next page.
#let exhibit(chapter, number, body) = context {
  let too-tall = measure(body, width: line-length).height > 8.8in
  let whole = block(width: 100%, breakable: too-tall, above: 1.2em, below: 1.3em, {
    place(spot(if too-tall { "lead" } else { "exhibit" }, chapter, number))
    body
  })
  so-far()
  if (chapter, number) in json("floats.json") { place(top, float: true, clearance: 1.3em, whole) } else { whole }
}

// A table at its natural width if that fits, and otherwise wrapped into the given shares of the page.
// `shares` is only the number of columns if it is known to fit.
#let ruled(shares, head, head-rows, ..cells) = {
  set text(9.5pt, hyphenate: false, number-type: "lining", number-width: "tabular")
  set par(justify: false, leading: 0.5em)
  set smartquote(enabled: false)
  show table.cell: it => if it.y < head-rows { strong(it) } else { it }
  let build(columns) = table(
    columns: columns, stroke: none, inset: (x: 5pt, y: 3.3pt), align: (_, y) => if y < head-rows { left + bottom } else { left },
    ..if head-rows > 0 {
      (table.header(table.hline(stroke: 0.8pt), ..head, table.hline(stroke: 0.4pt)),)
    } else { (table.hline(stroke: 0.8pt),) },
    ..cells, table.hline(stroke: 0.8pt),
  )
  align(center, if type(shares) == int { build(shares) } else {
    layout(room => build(if measure(build(shares.len())).width <= room.width { shares.len() } else { shares }))
  })
}
