import { Face } from '../fonts.ts';
import { add, extentOf, textPiece, type Piece } from './pieces.ts';
import type { Style } from './style.ts';

/** What a paragraph is made of: text with no line end in it, a line end, or a picture or the like. */
export type Item = { text: string; style: Style } | { lineEnd: Style } | { piece: Piece };

const TAB_STOP = 48;
const CJK = String.raw`\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}`;
/** The stretches after which a line may end: a tab, a CJK character with its punctuation, or a word with its spaces. */
const WORD = new RegExp(String.raw`\t|[${CJK}][、。，．！？：；）」』]* *|[^ \t${CJK}\-–—]*[\-–—]* *`, 'gu');
const ENDS_WORD = new RegExp(String.raw`[ \t\-–—${CJK}、。，．！？：；）」』]$`, 'u');

interface Word {
  /** A word can change its style part of the way through. */
  parts: Item[];
  /** Without the spaces after it, which may hang over the edge. */
  width: number;
}

const widthOf = (text: string, style: Style) => Face.of(style).measure(text) * style.size;

function* wordsOf(items: Item[]): Generator<Word> {
  let word: Word = { parts: [], width: 0 };
  for (const item of items) {
    if (!('text' in item)) {
      if (word.parts.length > 0) yield word;
      yield { parts: [item], width: 'piece' in item ? item.piece.width : 0 };
      word = { parts: [], width: 0 };
      continue;
    }
    for (const [text] of item.text.matchAll(WORD)) {
      if (!text) continue;
      word.parts.push({ text, style: item.style });
      word.width += widthOf(text.trimEnd(), item.style);
      if (!ENDS_WORD.test(text.slice(-2))) continue;
      yield word;
      word = { parts: [], width: 0 };
    }
  }
  if (word.parts.length > 0) yield word;
}

/** A word that is longer than a line is broken wherever the line ends. */
function lettersOf({ parts }: Word): Word[] {
  return parts.flatMap((part): Word[] =>
    'text' in part
      ? Array.from(part.text, (text) => ({
          parts: [{ ...part, text }],
          width: widthOf(text.trim(), part.style),
        }))
      : [{ parts: [part], width: 'piece' in part ? part.piece.width : 0 }],
  );
}

/** Fills lines from the left, as many words to each as fit into `room`. */
export function wrap(items: Item[], room: number): Piece[] {
  const lines: Piece[] = [];
  let line = new OpenLine();
  const endLine = () => {
    lines.push(line.finish());
    line = new OpenLine();
  };
  for (const whole of wordsOf(items)) {
    for (const word of whole.width > room ? lettersOf(whole) : [whole]) {
      if (word.width > 0 && line.end > 0 && line.end + word.width > room) endLine();
      for (const part of word.parts) line.add(part);
      if ('lineEnd' in word.parts[0]!) endLine();
    }
  }
  if (!line.isEmpty) endLine();
  return lines;
}

class OpenLine {
  end = 0;
  /** Neighbours in one style are joined, so that a line of plain text is one shape. */
  readonly #placed: { item: Item; x: number }[] = [];
  #visibleEnd = 0;

  get isEmpty(): boolean {
    return this.#placed.length === 0;
  }

  add(item: Item): void {
    const last = this.#placed.at(-1)?.item;
    const isTab = 'text' in item && item.text === '\t';
    if (
      'text' in item &&
      last &&
      'text' in last &&
      last.style === item.style &&
      !isTab &&
      last.text !== '\t'
    ) {
      last.text += item.text;
    } else {
      this.#placed.push({ item, x: this.end });
    }
    if ('piece' in item) this.#visibleEnd = this.end += item.piece.width;
    else if (isTab) this.end = (Math.floor(this.end / TAB_STOP) + 1) * TAB_STOP;
    else if ('text' in item) {
      if (item.text.trim()) this.#visibleEnd = this.end + widthOf(item.text.trimEnd(), item.style);
      this.end += widthOf(item.text, item.style);
    }
  }

  finish(): Piece {
    const line: Piece = { width: 0, ascent: 0, descent: 0, shapes: [] };
    for (const [at, { item, x }] of this.#placed.entries()) {
      if ('piece' in item) add(line, item.piece, x, 0);
      else if ('text' in item) {
        const isLast = at === this.#placed.length - 1;
        add(line, textPiece(isLast ? item.text.trimEnd() : item.text, item.style), x, 0);
      } else if (at === 0) Object.assign(line, extentOf(item.lineEnd));
    }
    return { ...line, width: this.#visibleEnd };
  }
}
