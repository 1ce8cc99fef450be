#set document(title: [<< plain_title >>])
#set page(paper: "us-letter", margin: (x: 1.3in, y: 1in), numbering: "1")
#set text(font: (<< families >>), size: 10.5pt, lang: "en")
#show list: set par(justify: false)
#show enum: set par(justify: false)
#show raw: set text(font: ("DejaVu Sans Mono", << families >>))
#set par(justify: true, leading: 0.55em, spacing: 0.85em)
#set heading(numbering: "1.1 ")
#show heading: set block(above: 1.5em, below: 0.85em)
#show heading.where(level: 1): set text(size: 12.5pt)
#show heading.where(level: 2): set text(size: 10.5pt)
#show raw.where(block: true): set par(justify: false)
#show raw.where(block: true): set text(size: 7pt)
#show raw.where(block: true): block.with(fill: luma(247), inset: 6pt, width: 100%)
#set table(inset: (x: 5pt, y: 3.5pt), stroke: none, align: left)
#set table.hline(stroke: 0.8pt)
#show table: set text(size: 9pt, hyphenate: false)
#show table: set par(justify: false)
#show figure: set block(above: 1.4em, below: 1.4em)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.where(kind: table): set block(breakable: true)
#show figure.caption: it => block(sticky: it.position == top, align(left, text(size: 9.2pt, it)))
// A drawing keeps its size where the page allows, so that its labels can be read.
#let picture(file) = layout(room => {
  let own = measure(image(file))
  let width = if file.ends-with(".svg") { calc.min(own.width, room.width) } else { 4.6in }
  image(file, width: calc.min(width, 6in * (own.width / own.height)))
})
// Only a long table goes on to the next page.
#let unbroken(body) = block(above: 1.4em, below: 1.4em, layout(room => {
  block(width: 100%, breakable: measure(body, width: room.width).height > 2.6in, body)
}))
#let fitted(formula) = layout(room => {
  let width = measure(formula).width
  if width > room.width { align(center, scale(room.width / width * 100%, reflow: true, box(width: width, formula))) }
  else { block(width: 100%, formula) }
})
#let unchecked(body) = highlight(fill: rgb("#ffd9d4"), body)
#let notice(body) = block(stroke: 0.5pt, inset: 8pt, width: 100%, above: 1.4em, text(size: 9pt, body))
#let tones = (neutral: rgb("#6b7280"), confirmed: rgb("#15803d"), trouble: rgb("#b91c1c"))
#let verdict(tone, body) = block(
  stroke: (left: 3pt + tones.at(tone)), fill: tones.at(tone).lighten(92%), inset: 8pt, width: 100%, body,
)
#let references(body) = { set par(hanging-indent: 1.6em, spacing: 0.7em); text(size: 9.5pt, body) }

#align(center)[
  #set par(justify: false)
  #line(length: 100%, stroke: 2.5pt)
  #v(0.5em)
  #text(size: 16.5pt, weight: "bold", hyphenate: false)[<< title >>]
  #v(0.5em)
  #line(length: 100%, stroke: 0.8pt)
<% if byline %>
  #v(0.8em)
  << byline >>
<% endif %>
]
<% if abstract %>
#v(1.2em)
#align(center, text(size: 12pt, weight: "bold")[Abstract])
#pad(x: 0.45in)[
<< abstract >>
]
<% endif %>

<< body >>
