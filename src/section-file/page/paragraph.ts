import { splitByKey } from '../../core/split.ts';
import { Property } from '../schema.ts';
import type { Node, Space } from '../store/space.ts';
import type { Flow } from './flow.ts';
import type { Ink } from './ink.ts';
import { css, element, escaped } from './markup.ts';
import { toMathml } from './maths.ts';
import type { Recognition } from './recognition.ts';
import { runsOf, type Run } from './runs.ts';
import { tagsOf } from './tags.ts';
import { cssOf, decorationOf, DEFAULT_STYLE, paragraphStyle, type TextStyle } from './text-style.ts';

export interface Handwriting {
  ink: Ink;
  recognition: Recognition;
}

/** All that Graph's HTML shows of handwriting. */
export const INK_COMMENT = '<!-- InkNode is not supported -->';

const ALIGNMENTS = [undefined, 'center', 'right'];
const LINE_BREAK = /\r\n|[\n\v\r]/;
const Embedded = { space: 0x20026, lineEnd: 0x20027 } as const;
/** What a character of maths, or a run, is counted as in bytes: each becomes an element. */
const ELEMENT_COST = 30;

/** Maths is marked as embedded too. */
const kindOf = ({ style, href }: Run) =>
  style.isMaths ? 'maths' : style.isEmbedded ? 'ink' : `text ${href}`;

/** Returns the paragraph's HTML, given its indent. Its handwriting goes to `handwriting`, placed by `flow`. */
export function readParagraph(
  space: Space,
  node: Node,
  flow: Flow,
  { ink, recognition }: Handwriting,
): (margin?: number) => string {
  const { properties } = node;
  const { budget } = space.source;
  const { name, style } = paragraphStyle(space.child(node, Property.paragraphStyle));
  // Spaces and line ends usually have a null here, but not always an entry.
  const inkIds = properties.ids(Property.runInk).filter(Boolean).values();
  const guesses = recognition.guessesIn(node).values();

  const addHandwriting = ({ style: { embeddedKind }, data }: Run): string => {
    const isWord = embeddedKind !== Embedded.space && embeddedKind !== Embedded.lineEnd;
    const strokes = isWord ? ink.addData(space.node(inkIds.next().value)) : [];
    if (embeddedKind === Embedded.space) flow.addSpace();
    if (embeddedKind === Embedded.lineEnd) flow.endLine();
    flow.addStrokes(strokes, data);
    recognition.addWordInText(guesses.next().value ?? '', strokes, flow.top);
    return strokes.length > 0 ? INK_COMMENT : '';
  };

  const addText = (run: Run): string => {
    const lines = run.text.split(LINE_BREAK);
    budget.spend(ELEMENT_COST * lines.length);
    for (const [index, line] of lines.entries()) {
      if (index > 0) flow.endLine();
      flow.addText(line, run.style.points);
    }
    return styled(lines.map(escaped).join('<br />'), run.style, style);
  };

  const { top } = flow;
  const stretches = splitByKey(runsOf(space, node, style), kindOf).map((runs) => {
    const first = runs[0]!;
    if (first.style.isMaths) {
      for (const { text } of runs) budget.spend(ELEMENT_COST * text.length);
      flow.addText('', 2 * first.style.points);
      return toMathml(runs);
    }
    if (first.style.isEmbedded) return runs.map(addHandwriting).join('');
    const text = runs.map(addText).join('');
    budget.spend(first.href?.length ?? 0);
    return first.href ? element('a', { href: first.href }, text) : text;
  });
  for (const withoutRun of inkIds) flow.addStrokes(ink.addData(space.node(withoutRun)));
  flow.addText('', style.points);
  flow.endLine();

  const content = stretches.join('');
  const handwritingHeight = content.includes(INK_COMMENT) ? flow.top - top : undefined;
  const tags = tagsOf(space, node);
  const alignment = ALIGNMENTS[properties.integer(Property.alignment) ?? 0];
  const dir = properties.flag(Property.rightToLeft) && 'rtl';
  return (margin) => {
    if (!content && !tags) return '<br />';
    const box = css({
      'margin-top': '0pt',
      'margin-bottom': '0pt',
      'margin-left': margin,
      'min-height': handwritingHeight,
      'text-align': alignment,
    });
    return element(name, { 'data-tag': tags, dir, style: joined(cssOf(style, DEFAULT_STYLE), box) }, content);
  };
}

const joined = (...styles: string[]) => styles.filter(Boolean).join(';');

function styled(html: string, style: TextStyle, paragraph: TextStyle): string {
  const declarations = joined(cssOf(style, paragraph), decorationOf(style));
  const span = declarations ? element('span', { style: declarations }, html) : html;
  if (style.superscript || style.subscript) return element(style.superscript ? 'sup' : 'sub', {}, span);
  return span;
}
