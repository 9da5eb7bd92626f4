import { escapeFor, escapeLabel, escapeUrl, fenceFor, type Escape } from './markdown-escape.ts';
import { toLatex } from './maths.ts';
import { isVisible, type Inline, type Mark, type TextRun } from './model.ts';
import { resourceAddress } from './resources.ts';
import { marker } from './text.ts';

/** Markdown's delimiter where it has one, and the tag to use where that would not be read as one. */
export const MARKUP = {
  bold: { delimiter: '**', tag: 'strong' },
  italic: { delimiter: '*', tag: 'em' },
  strike: { delimiter: '~~', tag: 'del' },
  underline: { delimiter: null, tag: 'u' },
  highlight: { delimiter: null, tag: 'mark' },
  sup: { delimiter: null, tag: 'sup' },
  sub: { delimiter: null, tag: 'sub' },
} as const satisfies Record<Exclude<Mark, 'code'>, unknown>;

type Wrapper = keyof typeof MARKUP | 'link';
const WRAPPERS = [...Object.keys(MARKUP), 'link'] as Wrapper[];

/** A stretch of Markdown, still without the markup of `wrapper`: that depends on its neighbours. */
interface Piece {
  text: string;
  wrapper?: Wrapper;
  url?: string;
  /** A link whose text is its address. */
  isAddress?: boolean;
}

/** The lines of one paragraph as Markdown, without blank ones at either end or two in a row. */
export function inlineMarkdown(lines: Inline[][]): string[] {
  const tidied = lines.map(tidy).filter((line, index, all) => line.length > 0 || all[index - 1]?.length);
  if (tidied.at(-1)?.length === 0) tidied.pop();
  const inlines = tidied.flat();
  const styled = inlines.some((inline) => inline.kind !== 'text' || inline.href || inline.marks.length > 0);
  const escape = escapeFor(
    inlines.map((inline) => (inline.kind === 'text' ? inline.text : marker(inline))).join(' '),
    styled,
  );
  return tidied.map((line) => write(line, [], escape, line.length === 1));
}

/** Collapses white space as a browser does, sets objects off by a space, and joins runs that look the same. */
function tidy(line: Inline[]): Inline[] {
  const tidied: Inline[] = [];
  let endsInSpace = true;
  const addRun = (run: TextRun) => {
    const last = tidied.at(-1);
    if (last?.kind === 'text' && last.href === run.href && last.marks.join() === run.marks.join())
      last.text += run.text;
    else if (run.text) tidied.push(run);
    if (run.text) endsInSpace = run.text.endsWith(' ');
  };
  const addSpace = () => addRun({ kind: 'text', text: endsInSpace ? '' : ' ', marks: [], href: null });

  let previous: Inline | undefined;
  for (const inline of line.slice(0, line.findLastIndex(isVisible) + 1)) {
    if (inline.kind === 'text') {
      const isCode = inline.marks.includes('code') && isVisible(inline);
      const text = inline.text.replace(isCode ? /\s/g : /\s+/g, ' ');
      if (previous && previous.kind !== 'text' && text.startsWith('(')) addSpace();
      const marks = inline.marks.filter(
        (mark) => !(mark === 'underline' && inline.href) && !(mark === 'highlight' && isCode),
      );
      addRun({ ...inline, marks, text: endsInSpace ? text.trimStart() : text });
    } else {
      if (inline.kind !== 'maths' || previous?.kind === 'maths') addSpace();
      tidied.push(inline);
      endsInSpace = false;
    }
    previous = inline;
  }
  const last = tidied.at(-1);
  if (last?.kind === 'text') last.text = last.text.trimEnd();
  return tidied;
}

function wrapperValue(inline: Inline | undefined, wrapper: Wrapper): string | boolean | null {
  if (wrapper === 'link') return inline && 'href' in inline ? inline.href : null;
  return inline?.kind === 'text' && inline.marks.includes(wrapper);
}

/** Nests styles so that the one that reaches furthest is outermost. */
function write(inlines: Inline[], open: Wrapper[], escape: Escape, isAlone = false): string {
  const pieces: Piece[] = [];
  const addSpaced = (piece: Piece) => {
    const text = piece.text.trim();
    if (piece.text.startsWith(' ')) pieces.push({ text: ' ' });
    if (text) pieces.push({ ...piece, text });
    if (text && piece.text.endsWith(' ')) pieces.push({ text: ' ' });
  };
  for (let start = 0; start < inlines.length;) {
    const first = inlines[start]!;
    let wrapper: Wrapper | undefined;
    let end = start;
    for (const candidate of WRAPPERS) {
      const value = !open.includes(candidate) && wrapperValue(first, candidate);
      let reach = start;
      while (value && wrapperValue(inlines[reach], candidate) === value) reach++;
      if (reach > end) [wrapper, end] = [candidate, reach];
    }
    if (wrapper) {
      const url = (wrapper === 'link' && 'href' in first && first.href) || undefined;
      const text = write(
        inlines.slice(start, end),
        [...open, wrapper],
        url ? (label) => escape(label, true) : escape,
      );
      const isAddress = end === start + 1 && first.kind === 'text' && first.text.trim() === url;
      addSpaced({ text, wrapper, url, isAddress: isAddress && text.trim() === escape(url, true) });
    } else {
      pieces.push({ text: writeLeaf(first, escape, isAlone) });
    }
    start = Math.max(end, start + 1);
  }
  return join(pieces, open.includes('bold') || open.includes('italic'));
}

function writeLeaf(inline: Inline, escape: Escape, isAlone: boolean): string {
  switch (inline.kind) {
    case 'text':
      return inline.marks.includes('code') ? codeSpan(inline.text) : escape(inline.text);
    case 'maths':
      return isAlone ? `$$${toLatex(inline.element)}$$` : `$${toLatex(inline.element)}$`;
    case 'picture':
    case 'file':
    case 'embed': {
      const resource = 'resource' in inline && inline.resource;
      const url = resource ? resourceAddress(resource.id) : 'url' in inline && inline.url;
      const label = inline.kind === 'picture' && url ? inline.alt : marker(inline).slice(1, -1);
      if (!url) return `[${escapeLabel(label)}]`;
      if (inline.kind === 'embed') return `[embedded content](${escapeUrl(url)})`;
      return `${inline.kind === 'picture' ? '!' : ''}[${escapeLabel(label)}](${escapeUrl(url)})`;
    }
    default:
      return marker(inline);
  }
}

function codeSpan(text: string): string {
  const code = text.trim();
  if (!code) return ' ';
  const fence = fenceFor(code, 1);
  const padding = code.startsWith('`') || code.endsWith('`') ? ' ' : '';
  return `${text.startsWith(' ') ? ' ' : ''}${fence}${padding}${code}${padding}${fence}${text.endsWith(' ') ? ' ' : ''}`;
}

const firstOf = (text: string) => /^./su.exec(text)?.[0] ?? ' ';
const lastOf = (text: string) => /.$/su.exec(text.slice(-2))?.[0] ?? ' ';
const isPunctuation = (character: string) => /[\p{P}\p{S}]/u.test(character);

function join(pieces: Piece[], isInEmphasis: boolean): string {
  const written: string[] = [];
  for (const [index, piece] of pieces.entries()) {
    const before = lastOf(written.at(-1) ?? '');
    const next = pieces[index + 1];
    const after = next?.wrapper ? '<' : (next?.text ?? '');
    let { text } = piece;
    if (piece.wrapper === 'link') text = link(piece, before, after, isInEmphasis);
    else if (piece.wrapper) text = styledText(text, piece.wrapper, before, firstOf(after), isInEmphasis);
    if (before === '!' && text.startsWith('[')) written.push(`${written.pop()!.slice(0, -1)}\\!`);
    written.push(text);
  }
  return written.join('');
}

function link(
  { text, url = '', isAddress }: Piece,
  before: string,
  after: string,
  isInEmphasis: boolean,
): string {
  if (!isAddress || !/^https?:\/\/[^\s<>]+$/i.test(url)) return `[${text}](${escapeUrl(url)})`;
  const standsFree = before === ' ' && /^[.,;:!?]?(?: |$)/.test(after) && !isInEmphasis;
  return standsFree && text === url && /^[\w:/.?=&%#+-]+[a-z\d/]$/i.test(url) ? url : `<${url}>`;
}

/** CommonMark reads a delimiter only if it leans on its text, and can pair nested stars the wrong way round. */
function styledText(
  text: string,
  mark: keyof typeof MARKUP,
  before: string,
  after: string,
  isInEmphasis: boolean,
): string {
  const { delimiter, tag } = MARKUP[mark];
  const leans = (inner: string, outer: string) =>
    !isPunctuation(inner) || outer === ' ' || isPunctuation(outer);
  const onlyOpens = before === ' ' || (isPunctuation(before) && !isPunctuation(firstOf(text)));
  const isReadable =
    delimiter &&
    before !== delimiter[0] &&
    leans(firstOf(text), before) &&
    leans(lastOf(text), after) &&
    (onlyOpens || !(isInEmphasis || text.startsWith('*')));
  return isReadable ? `${delimiter}${text}${delimiter}` : `<${tag}>${text}</${tag}>`;
}
