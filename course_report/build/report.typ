// The parts of a report. Beside Typst's own, it uses these names of pdf/template.typ:
// theme, muted, part, code-lines and head-level.

#let front(course, title, byline, statements) = {
  set par(justify: false)
  block(below: 1.6em, width: 100%, stroke: (bottom: 0.8pt + theme), inset: (bottom: 1em), {
    if course != "" { block(text(12pt, fill: muted, smallcaps(course))) }
    block(text(23pt, weight: "bold", fill: theme, hyphenate: false, title))
    if byline != "" { block(text(13pt, byline)) }
    for (label, words) in statements { block(above: 0.8em, text(10pt)[*#label:* #words]) }
  })
}

#let results(body) = {
  heading(depth: 2, outlined: false, bookmarked: true)[Results]
  set text(10.5pt)
  set par(justify: false, leading: 0.55em, spacing: 1.25em)
  set list(marker: none, indent: 0pt, body-indent: 0pt, spacing: 0.8em)
  show list: set block(above: 0.8em)
  body
}

#let contents(combined) = {
  if combined { head-level.update(2); pagebreak(weak: true) }
  heading(depth: 2, outlined: false, bookmarked: true)[Contents]
  set text(10pt)
  set par(leading: 0.5em)
  show outline.entry.where(level: 1): set text(weight: "bold")
  outline(title: none, depth: 2, indent: 1.2em)
}

#let assignment(title) = {
  part.update(title)
  show heading: it => block(
    width: 100%, below: 1.6em, inset: (bottom: 0.6em), stroke: (bottom: 0.8pt + theme), text(23pt, it.body),
  )
  heading(title)
}

#let small-print(body) = block(above: 1em, text(9pt, fill: muted, body))

// The margins leave room for 110 characters of code at 8 pt.
#let appendix(body) = context {
  set page(margin: (x: (page.width - 7.4in) / 2, top: 0.75in, bottom: 0.65in))
  part.update(none)
  heading[Appendix]
  body
}

#let provenance(body) = text(9.5pt, body)

#let file-label(name) = label("code of " + name)

#let file-heading(name) = {
  show heading: it => block(
    width: 100%, above: 10pt, below: 5pt, inset: (bottom: 2.5pt), stroke: (bottom: 0.4pt + theme), sticky: true,
    text(9.5pt, it.body),
  )
  [#heading(depth: 3, outlined: false, bookmarked: true, name)#file-label(name)]
}

#let printed-earlier(..names) = context {
  set par(justify: false)
  let places = names.pos().map(name => link(file-label(name))[#name (page #locate(file-label(name)).page())])
  block(sticky: true, text(9pt)[It also uses #places.join(", ", last: " and ").])
}

// Set tight, with low blank lines, to save pages.
#let source-file(lines) = text(8pt, code-lines(
  gap: 0.36em, lines.map(line => if line.last() == [~] { (0, text(1pt)[~]) } else { line }),
))
