// The parts of a report. Beside Typst's own, it uses these names of pdf/template.typ:
// theme, muted, part and head-level.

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

#let appendix(body) = {
  set page(margin: (x: 0.55in, top: 0.8in, bottom: 0.7in))
  part.update(none)
  body
}

#let appendix-opening(body) = {
  heading[Appendix]
  set text(9.5pt)
  body
}

#let code-columns(body) = block(above: 1.6em, columns(2, gutter: 0.22in, body))

// `lines` holds none for a blank line, and otherwise the width of its indentation and the rest.
#let source-file(name, lines) = {
  show heading: it => block(
    width: 100%, above: 9pt, below: 4pt, inset: (bottom: 2.5pt), stroke: (bottom: 0.4pt + theme), sticky: true,
    text(8.5pt, it.body),
  )
  heading(depth: 3, outlined: false, bookmarked: true, name)
  set text(font: "DejaVu Sans Mono", size: 6.5pt, hyphenate: false, ligatures: false, overhang: false)
  set par(justify: false, leading: 0.4em, spacing: 0.4em)
  for line in lines {
    if line == none { v(0.5em) } else {
      let indent = calc.min(line.first(), 48) * 0.3em  // half its true width, to spare the column
      par(hanging-indent: indent + 2.4em, h(indent) + line.last())
    }
  }
}
