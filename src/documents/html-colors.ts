import { decodeHTML } from 'entities/decode';
import { Parser } from 'htmlparser2';
import { limits } from '../core/limits.ts';
import {
  effectOf,
  INVISIBLE_START,
  parseColor,
  WHITE,
  withColorMarks,
  type Color,
  type ColoredPiece,
} from './colors.ts';
import { run } from './markdown.ts';

interface Colors {
  text?: Color | undefined;
  background?: Color | undefined;
}

const INLINE = /^(?:a|b|em|font|i|mark|s|small|span|strong|sub|sup|u)$/;
const BACKGROUND_BY_STYLE_SHEET = /<link\b|\{[^{}]{0,2000}background/i;

/** Adds to the HTML of a mail or a web page the marks for red figures and invisible text. Style sheets are not read. */
export function withColorsMarked(html: string): string {
  if (!/color/i.test(html)) return html;
  const open: Colors[] = [{ background: BACKGROUND_BY_STYLE_SHEET.test(html) ? undefined : WHITE }];
  const places = new Map<ColoredPiece, { start: number; end: number }>();
  let [marked, copied] = ['', 0];
  const endBlock = () => {
    const pieces = withColorMarks([...places.keys()]);
    for (const [at, piece] of pieces.entries()) {
      if (places.has(piece) || piece?.kind !== 'text') continue;
      const opens = piece.text === INVISIBLE_START;
      const { start, end } = places.get(pieces[opens ? at + 1 : at - 1]!)!;
      marked += html.slice(copied, (copied = opens ? start : end)) + piece.text;
    }
    places.clear();
  };
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        if (!INLINE.test(name)) endBlock();
        // What nests this deep is refused when it is read.
        if (open.push(colorsOf(attributes, open.at(-1)!)) > 2 * limits.nesting) parser.pause();
      },
      onclosetag(name) {
        if (!INLINE.test(name)) endBlock();
        open.pop();
      },
      ontext(text) {
        const colors = open.at(-1)!;
        const piece = { ...run(decodeHTML(text)), effect: effectOf(colors.text, colors.background) };
        places.set(piece, { start: parser.startIndex, end: parser.endIndex + 1 });
      },
    },
    { decodeEntities: false },
  );
  parser.end(html);
  endBlock();
  return marked + html.slice(copied);
}

function colorsOf({ style = '', color, bgcolor, background }: Record<string, string>, outer: Colors): Colors {
  const text = /(?:^|;)\s*color\s*:([^;!]*)/i.exec(style)?.[1] ?? color;
  const behind =
    /(?:^|;)\s*background(?:-color|-image)?\s*:([^;!]*)/i.exec(style)?.[1] ?? background ?? bgcolor;
  return {
    text: text === undefined ? outer.text : cssColor(text),
    background:
      behind === undefined || /^\s*(?:transparent|none)/i.test(behind) ? outer.background : cssColor(behind),
  };
}

function cssColor(written: string): Color | undefined {
  const value = written.trim().toLowerCase();
  const channels = /^rgb\((\d+)[, ]+(\d+)[, ]+(\d+)\)$/.exec(value);
  if (channels) return channels.slice(1).map(Number);
  const hex = value.replace(/^#(.)(.)(.)$/, '$1$1$2$2$3$3').replace(/^#(?=.{6}$)/, '');
  return parseColor(hex);
}
