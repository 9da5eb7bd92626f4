import type { Element, ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import { fromSymbolFont } from '../../core/symbol-fonts.ts';
import { numeral } from '../../page/list-markers.ts';
import type { Mark } from '../../page/model.ts';
import { effectOf, withColorMarks, type Color, type ColoredPiece, type ColorEffect } from '../colors.ts';
import { linesFrom, markdownTable, paragraph, run, type Lines } from '../markdown.ts';
import { chartBlocks } from './chart.ts';
import { mathmlOf } from './equations.ts';
import { joinLists, meaningfulBullet, type ListItem } from './lists.ts';
import { MERGED_LEFT, mergedAbove } from './merged-cells.ts';
import type { Part } from './part.ts';
import { fillOf, Theme } from './theme.ts';
import { child, children, descendants, first, isTrue, nameOf, shownChildren } from './xml.ts';

const DEEPEST_LEVEL = 8;
const NO_THEME: Theme = new Theme(undefined);

/** A table, chart or SmartArt. */
export function frameBlocks(frame: Element, part: Part, theme = NO_THEME): string[] {
  const table = first(frame, 'tbl');
  if (table) return [tableOf(table, part, theme)];
  const chart = part.partNamedBy(first(frame, 'chart'));
  if (chart) return chartBlocks(chart.root);
  const smartArt = part.partNamedBy(first(frame, 'relIds'), 'dm');
  return smartArt ? smartArtBlocks(smartArt) : ['[Embedded object]'];
}

/** A cell that a merge covers is still in the file, and can hold text that is not shown. */
function tableOf(table: Element, part: Part, theme: Theme): string {
  const above: string[] = [];
  const rows = children(table, 'tr').map((row) => {
    let left = '';
    return children(row, 'tc').map((cell, column) => {
      if (isTrue(cell.attribs.hMerge)) return left && MERGED_LEFT;
      const isCovered = isTrue(cell.attribs.vMerge);
      const inherited = {
        ...NOTHING_INHERITED,
        theme,
        background: theme.colorIn(fillOf(child(cell, 'tcPr'))),
      };
      left = above[column] = isCovered ? (above[column] ?? '') : textBlocks(cell, part, inherited).join('\n');
      return isCovered ? left && mergedAbove(left) : left;
    });
  });
  return markdownTable(rows);
}

/** The points are stored in the order of their making. Their connections give the order and nesting that is shown. */
function smartArtBlocks(data: Part): string[] {
  const unread = new Map(descendants(data.root, 'pt').map((point) => [point.attribs.modelId, point]));
  const connections = descendants(data.root, 'cxn')
    .map(({ attribs }) => attribs)
    .filter(({ type = 'parOf' }) => type === 'parOf')
    .sort((a, b) => Number(a.srcOrd) - Number(b.srcOrd));
  const below = Map.groupBy(connections, ({ srcId }) => srcId);
  const itemsFrom = (id: string | undefined, level: number): ListItem[] => {
    const point = unread.get(id);
    if (!unread.delete(id)) return [];
    const markdown = paragraph(textLines(point, data));
    const inner = (below.get(id) ?? []).flatMap(({ destId }) => itemsFrom(destId, level + 1));
    return markdown ? [{ level, markdown }, ...inner] : inner;
  };
  const top = unread.values().find(({ attribs }) => attribs.type === 'doc');
  return joinLists([top?.attribs.modelId, ...unread.keys()].flatMap((id) => itemsFrom(id, 0)));
}

/** What a shape's text takes from its slide, layout and master. */
export interface InheritedText {
  /** The nearest first. */
  listStyles: Element[];
  isBulleted: boolean;
  theme?: Theme;
  /** The colour behind the text, if that is known. */
  background?: Color | undefined;
}

const NOTHING_INHERITED: InheritedText = { listStyles: [], isBulleted: false };

/** Paragraphs, with those that have a bullet or a number nested into lists by their level. */
export function textBlocks(shape: ParentNode, part: Part, inherited = NOTHING_INHERITED): string[] {
  /** The latest number at each level. */
  let counts: number[] = [];
  const blocks = paragraphsOf(shape, part, inherited).flatMap(
    ({ lines, level, settings }): (string | ListItem)[] => {
      const markdown = paragraph(lines);
      if (markdown === '') return [];
      const bullet = settings.find((setting) => /^bu(?:None|Char|AutoNum|Blip)$/.test(nameOf(setting)));
      const previous = counts[level];
      counts = counts.slice(0, level);
      if (bullet ? nameOf(bullet) === 'buNone' : !inherited.isBulleted) return [markdown];
      if (bullet && nameOf(bullet) === 'buAutoNum') {
        counts[level] = previous ? previous + 1 : Number(bullet.attribs.startAt) || 1;
        return [{ level, label: numberLabel(counts[level], bullet.attribs.type), markdown }];
      }
      const font = settings.find((setting) => nameOf(setting) === 'buFont')?.attribs.typeface ?? '';
      return [{ level, label: meaningfulBullet(fromSymbolFont(font, bullet?.attribs.char ?? '')), markdown }];
    },
  );
  return joinLists(blocks);
}

export const textLines = (shape: ParentNode | undefined, part: Part, inherited = NOTHING_INHERITED): Lines =>
  paragraphsOf(shape, part, inherited).flatMap(({ lines }) => lines);

/** From a scheme such as "alphaLcParenR". */
function numberLabel(count: number, scheme = ''): string {
  const [, letters, size] = /^(alpha|roman)(Lc|Uc)/.exec(scheme) ?? [];
  const number = numeral(count, letters && `${size === 'Lc' ? 'lower' : 'upper'}-${letters}`);
  if (scheme.endsWith('ParenBoth')) return `(${number})`;
  return number + (scheme.endsWith('ParenR') ? ')' : '.');
}

function paragraphsOf(shape: ParentNode | undefined, part: Part, inherited: InheritedText) {
  const listStyles = [first(shape, 'lstStyle'), ...inherited.listStyles];
  return descendants(shape, 'p').map((source) => {
    const own = child(source, 'pPr');
    const level = Math.min(Math.max(0, Math.trunc(Number(own?.attribs.lvl)) || 0), DEEPEST_LEVEL);
    const ofLevel = listStyles.flatMap((style) => children(child(style, `lvl${level + 1}pPr`)));
    const runDefaults = ofLevel.filter((setting) => nameOf(setting) === 'defRPr');
    const lines = linesFrom(
      withColorMarks(shownChildren(source).flatMap((piece) => inlines(piece, part, runDefaults, inherited))),
    );
    return { lines, level, settings: [...children(own), ...ofLevel] };
  });
}

function inlines(
  piece: Element,
  part: Part,
  runDefaults: Element[],
  inherited: InheritedText,
): ColoredPiece[] {
  if (nameOf(piece) === 'br') return [null];
  const equations = descendants(piece, 'oMath');
  if (equations.length > 0)
    return equations.map((equation) => ({ kind: 'maths', element: mathmlOf(equation) }));

  const properties = [...children(piece, 'rPr'), ...runDefaults];
  const setting = (name: string) => properties.find(({ attribs }) => name in attribs)?.attribs[name] ?? '';
  const font = (name: string) =>
    properties.flatMap((holder) => children(holder, name))[0]?.attribs.typeface ?? '';
  const marks: Mark[] = [];
  if (/^(?:sng|dbl)Strike$/.test(setting('strike'))) marks.push('strike');
  const baseline = Number.parseFloat(setting('baseline'));
  if (baseline) marks.push(baseline > 0 ? 'sup' : 'sub');
  // The symbol font is only for characters that were inserted as symbols.
  const text = textContent(children(piece, 't')).replace(/[\uF020-\uF0FF]+|[^\uF020-\uF0FF]+/g, (stretch) =>
    fromSymbolFont((/[\uF020-\uF0FF]/.test(stretch) && font('sym')) || font('latin'), stretch),
  );
  const link = part.addressNamedBy(first(piece, 'hlinkClick'));
  return [{ ...run(text, marks, link), effect: colorEffect(properties, inherited) }];
}

function colorEffect(
  properties: Element[],
  { theme = NO_THEME, background }: InheritedText,
): ColorEffect | undefined {
  const fill = properties.map(fillOf).find(Boolean);
  if (!fill) return undefined;
  const outline = fillOf(child(properties[0], 'ln'));
  if (outline && nameOf(outline) !== 'noFill') return undefined;
  const isClear = nameOf(fill) === 'noFill' || child(children(fill)[0], 'alpha')?.attribs.val === '0';
  const highlight = child(properties[0], 'highlight');
  return isClear
    ? 'invisible'
    : effectOf(theme.colorIn(fill), highlight ? theme.colorIn(highlight) : background);
}
