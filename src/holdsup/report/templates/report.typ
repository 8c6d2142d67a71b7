#let report = json(bytes(sys.inputs.report))
#let grey = rgb("#50575e")
#set document(title: report.title)
#set page(paper: "a4", margin: 2cm, numbering: "1 / 1")
#set text(font: "DejaVu Sans", size: 9pt, ligatures: false)
#set par(leading: 0.7em)
#show heading: set block(above: 1.5em, below: 0.9em)
// Long unbroken names may break anywhere, so that they cannot run off the page.
#show regex("\S{28,}"): it => it.text.clusters().join(sym.zws)

#let tabular(part) = layout(page => {
  let built(size) = {
    set text(size: size)
    table(
      columns: part.header.len(),
      align: (x, _) => bottom + if x < part.labels { left } else { right },
      inset: (x: 0.5em, y: 0.42em),
      stroke: (_, y) => (bottom: if y == 0 { 0.8pt } else { 0.3pt + luma(205) }),
      table.header(..part.header.map(strong)),
      ..part.rows.flatten(),
    )
  }
  // Shrink a wide table a little; what is still too wide wraps.
  let natural = measure(built(8pt)).width
  built(8pt * calc.clamp(page.width / natural, 0.75, 1))
})

#text(size: 17pt, weight: "bold", report.title)

#for part in report.blocks {
  if part.kind == "Heading" {
    heading(level: part.level, part.text)
  } else if part.kind == "Paragraph" {
    let style = (lead: (size: 10.5pt), plain: (:), note: (size: 8pt, fill: grey)).at(part.tone)
    par(text(..style, part.text))
  } else if part.kind == "Bullets" {
    list(..part.items)
  } else if part.kind == "Code" {
    block(fill: luma(245), inset: 8pt, width: 100%, text(size: 9pt, raw(part.text, block: true)))
  } else if part.kind == "Lights" {
    block(breakable: false, table(
      columns: (1fr,) * part.items.len(),
      column-gutter: 5pt,
      stroke: (_, y) => (x: 0.4pt + luma(200), bottom: 0.4pt + luma(200)),
      ..part.items.map(it => table.cell(fill: rgb(report.colours.at(it.colour)), strong(upper(it.word)))),
      ..part.items.map(it => strong(it.label) + linebreak() + text(size: 8pt, fill: grey, it.detail)),
    ))
  } else if part.kind == "Tabular" {
    if part.caption != "" { block(sticky: true, below: 0.6em, text(size: 8pt, fill: grey, part.caption)) }
    block(breakable: part.rows.len() > 16, tabular(part))
  } else if part.kind == "Plot" {
    let scale = calc.min(0.9in, 17cm / part.width, 22cm / part.height)
    block(breakable: false, {
      image(bytes(part.svg), format: "svg", width: part.width * scale, alt: part.caption)
      text(size: 8pt, fill: grey, part.caption)
    })
  }
}
