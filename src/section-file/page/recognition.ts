import { around, type Box } from '../../core/box.ts';
import { splitByKey } from '../../core/split.ts';
import { oneLine } from '../../page/paragraph.ts';
import { Property } from '../schema.ts';
import { numberOf, withNumber, type Id } from '../store/ids.ts';
import type { Node, Space } from '../store/space.ts';
import type { Ink, Stroke } from './ink.ts';
import { printable } from './markup.ts';
import { inReadingOrder, type WrittenLine } from './reading-order.ts';
import { boxOf } from './strokes.ts';

const ID_BYTES = 20;

/** Guesses are parted by NULs, the best first. */
const bestOf = (guesses: string) => oneLine(printable(guesses.split('\0', 1)[0]!));

/** OneNote's reading of a page's handwriting. It is kept in a tree for the page, and with words in lines of text. */
export class Recognition {
  readonly #space: Space;
  readonly #wordsInText: { text: string; box: Box; lineTop: number }[] = [];
  /** The strokes of those words, which the tree can name again. */
  readonly #readStrokes = new Set<Id>();

  constructor(space: Space) {
    this.#space = space;
  }

  /** The best guess for each embedded run of a paragraph. */
  guessesIn(paragraph: Node): string[] {
    return paragraph.properties.text(Property.runGuesses)?.split('\0\0').map(bestOf) ?? [];
  }

  addWordInText(text: string, strokes: Stroke[], lineTop: number): void {
    if (!text || strokes.length === 0) return;
    this.#wordsInText.push({ text, box: around(strokes.map(({ points }) => boxOf(points))), lineTop });
    for (const { id } of strokes) this.#readStrokes.add(id);
  }

  /** The words of each line, in reading order. Lines without a letter or digit are drawings, and are left out. */
  lines(page: Node, ink: Ink): string[][] {
    const inText = splitByKey(this.#wordsInText, (word) => word.lineTop).map((words) => ({
      words: words.map((word) => word.text),
      boxes: words.map((word) => word.box),
    }));
    const tree = this.#children(this.#space.child(page, Property.recognition));
    const lines = [...inText, ...tree.map((line) => this.#line(line, ink))];
    return inReadingOrder(lines.filter(({ words }) => /[\p{L}\p{N}]/u.test(words.join(''))));
  }

  #line(node: Node, ink: Ink): WrittenLine {
    const line: WrittenLine = { words: [], boxes: [] };
    for (const word of this.#children(node).flatMap((block) => this.#children(block))) {
      const text = bestOf(word.properties.text(Property.guesses) ?? '');
      const strokes = this.#strokesOf(word, ink);
      if (!text || strokes.some(({ id }) => this.#readStrokes.has(id))) continue;
      line.words.push(text);
      if (strokes.length > 0) line.boxes.push(around(strokes.map(({ box }) => box)));
    }
    return line;
  }

  #strokesOf(word: Node, ink: Ink): { id: Id; box: Box }[] {
    const data = word.properties.data(Property.wordStrokes);
    const given: Id[] = [];
    while (data && data.left >= ID_BYTES) given.push(this.#space.source.ids.read(data));
    const find = (ids: Id[]) =>
      ids.flatMap((id) => {
        const box = ink.boxOf(id);
        return box ? { id, box } : [];
      });
    const found = find(given);
    // Copying or exporting a page gives its objects a new GUID, and leaves these ids as they were.
    return found.length > 0 ? found : find(given.map((id) => withNumber(word.id, numberOf(id))));
  }

  #children(node: Node | undefined): Node[] {
    return this.#space.children(node, Property.recognisedChildren);
  }
}
