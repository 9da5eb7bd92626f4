import { format, getFormatFromId, getFormatInfo } from 'numfmt';

/** These built-in formats take their currency from the reader's computer, so the file does not say which it is. */
const LOCAL_CURRENCY = new Set([5, 6, 7, 8, 42, 44]);
const DAYS_FROM_1900_TO_1904 = 1462;

/** Shows a number as Excel does, but a date in ISO form, which is clearer than anyone's local order. */
export class NumberFormat {
  readonly #pattern: string = 'General';
  readonly #type: string = 'general';
  readonly #dayZero: number;

  /** From a pattern, or the id of a built-in one. */
  constructor(source: string | number, from1904 = false) {
    this.#dayZero = from1904 ? DAYS_FROM_1900_TO_1904 : 0;
    try {
      // The country in [$€-407] would swap the point and the comma in these cells alone.
      this.#pattern = (typeof source === 'string' ? source : builtIn(source)).replace(
        /(?<=\[\$[^\]-]{1,8})-[\w-]+/g,
        '',
      );
      this.#type = getFormatInfo(this.#pattern).type;
    } catch {
      // A format that is not understood leaves its numbers plain.
    }
  }

  show(number: number): { text: string; rounded: boolean } {
    if (this.#type.startsWith('date')) {
      const text = format('yyyy-mm-dd hh:mm:ss', number + this.#dayZero).replace(/ 00:00:00$|:00$/, '');
      return { text, rounded: false };
    }
    const isPlain = /^(?:general|text|error)/.test(this.#type);
    const text = isPlain ? '' : format(this.#pattern, number, { nbsp: false }).replace(/ +/g, ' ').trim();
    // Excel keeps 15 digits, which hides the noise of binary fractions.
    const exact = String(Number.isInteger(number) ? number : Number(number.toPrecision(15)));
    // A format can hide its number altogether.
    if (!/\d/.test(text)) return { text: exact, rounded: false };
    return { text, rounded: this.#type !== 'time' && !digitsOf(text).includes(digitsOf(exact)) };
  }
}

const builtIn = (id: number): string => (LOCAL_CURRENCY.has(id) ? '#,##0.00' : getFormatFromId(id));

const digitsOf = (number: string): string => number.replace(/e.\d+$|\D/gi, '').replace(/^0+|0+$/g, '');
