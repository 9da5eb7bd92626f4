import type { Element } from 'domhandler';
import { element, escapeText, readStyle, writeStyle, type Style } from './markup.ts';

/** How a stretch of text looks. OneNote keeps flat runs, so the nesting of the input is lost. */
export interface TextStyle {
  style: Style;
  href?: string;
  script?: string;
  preformatted?: boolean;
}

/** `markup` is passed through: a line break, or what only OneNote's own apps can put in a paragraph. */
export type Run = { text: string; look: TextStyle } | { markup: string };

export const BREAK = '<br />';

const CHARACTER_STYLES = [
  'font-family',
  'font-size',
  'color',
  'background-color',
  'font-weight',
  'font-style',
  'text-decoration',
];

const TAG_STYLES: Record<string, Style> = {
  b: { 'font-weight': 'bold' },
  strong: { 'font-weight': 'bold' },
  i: { 'font-style': 'italic' },
  em: { 'font-style': 'italic' },
  u: { 'text-decoration': 'underline' },
  s: { 'text-decoration': 'line-through' },
  strike: { 'text-decoration': 'line-through' },
  del: { 'text-decoration': 'line-through' },
  pre: { 'font-family': 'Consolas' },
};

export function textStyleInside({ name, attribs }: Element, outer: TextStyle): TextStyle {
  const own = { ...TAG_STYLES[name], ...readStyle(attribs.style, CHARACTER_STYLES) };
  const style = { ...outer.style, ...own };
  const decorations = [outer.style, own].flatMap((each) => each['text-decoration']?.split(' ') ?? []);
  if (decorations.length > 0) style['text-decoration'] = [...new Set(decorations)].join(' ');
  return {
    style,
    href: name === 'a' ? attribs.href : outer.href,
    script: name === 'sup' || name === 'sub' ? name : outer.script,
    preformatted: name === 'pre' || outer.preformatted,
  };
}

const isBreak = (run: Run | undefined): boolean =>
  run !== undefined && 'markup' in run && run.markup === BREAK;

/** Collapses white space as a browser does, across runs. */
function collapse(runs: Run[]): Run[] {
  let afterSpace = true;
  const collapsed = runs.flatMap((run): Run[] => {
    if ('markup' in run || run.look.preformatted) {
      afterSpace = isBreak(run);
      return [run];
    }
    const spaced = run.text.replace(/[ \t\r\n]+/g, ' ');
    const text = afterSpace ? spaced.replace(/^ /, '') : spaced;
    if (!text) return [];
    afterSpace = text.endsWith(' ');
    return [{ ...run, text }];
  });
  return collapsed.map((run, index) => {
    const endsLine = index === collapsed.length - 1 || isBreak(collapsed[index + 1]);
    return endsLine && 'text' in run && !run.look.preformatted
      ? { ...run, text: run.text.replace(/ $/, '') }
      : run;
  });
}

/** Joins neighbours with the same key. */
function adjoining<T>(items: T[], keyOf: (item: T) => string | undefined): [T, ...T[]][] {
  const groups: [T, ...T[]][] = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (last && keyOf(last[0]) === keyOf(item)) last.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** Graph's HTML for the runs of one paragraph, whose element carries `blockStyle` itself. */
export function writeRuns(runs: Run[], blockStyle: Style): string {
  const pieces = collapse(runs).flatMap((run) => {
    if ('markup' in run) return { html: run.markup, style: undefined, href: undefined, script: undefined };
    const own = Object.entries(run.look.style).filter(([name, value]) => blockStyle[name] !== value);
    const { href, script } = run.look;
    return run.text
      ? { html: escapeText(run.text), style: writeStyle(Object.fromEntries(own)), href, script }
      : [];
  });
  const links = adjoining(pieces, (piece) => piece.href).map((link) => {
    const spans = adjoining(link, (piece) => `${piece.style} ${piece.script}`).map((span) => {
      const { style, script } = span[0];
      const text = span.map((piece) => piece.html).join('');
      const styled = style ? element('span', { style }, text) : text;
      return script ? element(script, {}, styled) : styled;
    });
    const { href } = link[0];
    return href ? element('a', { href }, spans.join('')) : spans.join('');
  });
  return links.join('');
}
