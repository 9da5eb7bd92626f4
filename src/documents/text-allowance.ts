import { limits, tooLarge } from '../core/limits.ts';

/** Counts the text that a reader has made. A small file can make very much, by using one long string many times. */
export class TextAllowance {
  readonly #wanted: number;
  #characters = 0;
  #bytes = 0;

  constructor(wantedCharacters = Infinity) {
    this.#wanted = wantedCharacters;
  }

  /** The caller has all that it wants. */
  get isSpent(): boolean {
    return this.#characters >= this.#wanted;
  }

  readonly spend = (text: string): string => {
    this.#characters += text.length;
    this.#bytes += Buffer.byteLength(text);
    if (this.#bytes > limits.documentTextBytes) {
      throw tooLarge('The text of the document', limits.documentTextBytes, 'Open it in its own application.');
    }
    return text;
  };
}
