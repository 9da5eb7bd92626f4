import { format, getFormatDateInfo, getFormatFromId, getFormatInfo, tokenize } from 'numfmt';

/** These built-in formats take their currency from the reader's computer, so the file does not say which it is. */
const LOCAL_CURRENCY = new Set([5, 6, 7, 8, 42, 44]);
const DAYS_FROM_1900_TO_1904 = 1462;
/** As a date this is in 1927. A smaller number whose format shows no year is a length of time, or a weekday. */
const LONGEST_DURATION_DAYS = 10_000;
const YEAR_1970 = 25_569;
const YEAR_10000 = 2_958_466;
const DAY_SECONDS = 86_400;

/**
 * Shows a number as Excel does, with two exceptions. A date is in ISO form, which is clearer than anyone's local
 * order. And where the text alone would mislead, the sign or the value is added.
 */
export class NumberFormat {
  /** Whether any number so far has been shown with fewer digits than it has. */
  hasRounded = false;
  readonly isRedWhenPositive: boolean = false;
  readonly #pattern: string = 'General';
  readonly #type: string = 'plain';
  readonly #isScaled: boolean = false;
  readonly #dayZero: number;

  /** From a pattern, or the id of a built-in one. */
  constructor(source: string | number, from1904 = false) {
    this.#dayZero = from1904 ? DAYS_FROM_1900_TO_1904 : 0;
    try {
      // The country in [$€-407] would swap the point and the comma in these cells alone.
      const pattern = (typeof source === 'string' ? source : builtIn(source)).replace(
        /(?<=\[\$[^\]-]{1,8})-[\w-]+/g,
        '',
      );
      const { type, scale } = getFormatInfo(pattern);
      if (/^(?:general|@|)$/i.test(pattern) || type === 'error') return;
      [this.#pattern, this.#type, this.#isScaled] = [pattern, type, scale < 1];
      this.isRedWhenPositive = /^[^;<>=]*\[red\][^;<>=]*(?:;|$)/i.test(pattern);
    } catch {
      // A format that is not understood leaves its numbers plain.
    }
  }

  get isDate(): boolean {
    return this.#type.startsWith('date');
  }

  get hidesText(): boolean {
    return this.#pattern.endsWith(';') && format(this.#pattern, 'text') === '';
  }

  show(number: number): string {
    if (this.#type === 'plain') return exact(number);
    if (this.#type === 'time') return this.#time(number);
    if (this.isDate) return this.#date(number);

    const text = shown(this.#pattern, number);
    if (text === '' && number !== 0) return `${exact(number)} (hidden)`;
    if (!/\d/.test(text)) return hasWords(text) ? `${text} (${exact(number)})` : exact(number);
    // A format can leave the sign to a colour, and the thousands to a heading.
    const lacksSign = number < 0 && /[1-9]/.test(text) && !this.#showsSign(text, number);
    const signed = lacksSign ? `-${text}` : text;
    if (this.#isScaled && !hasWords(text)) return `${signed} (${exact(number)})`;
    this.hasRounded ||= !digitsOf(text).includes(digitsOf(exact(number)));
    return signed;
  }

  #showsSign(text: string, negative: number): boolean {
    return /[-−–(]/.test(text) && text !== shown(this.#pattern, -negative);
  }

  #time(days: number): string {
    const length = Math.abs(days);
    const text = `${days < 0 ? '-' : ''}${shown(this.#pattern, length)}`;
    // Without brackets, as in [h]:mm, hours start again at 24 and minutes at 60.
    const wrapsAt = getFormatDateInfo(this.#pattern).hours ? 1 : 1 / 24;
    const wraps = length >= wrapsAt && length < LONGEST_DURATION_DAYS && !/\[[hms]+\]/i.test(this.#pattern);
    return wraps ? `${text} (${shown('[h]:mm:ss', length)} in all)` : text;
  }

  #date(days: number): string {
    if (Math.abs(days) < LONGEST_DURATION_DAYS) {
      const { year, month } = getFormatDateInfo(this.#pattern);
      if (!year && !month) return duration(this.#pattern, days);
      const countsYears = /"[^"]*\p{L}{2}/u.test(this.#pattern) && !/yyy/i.test(this.#pattern);
      if (days >= 0 && (!year || countsYears)) return shown(this.#pattern, days);
    }
    const serial = days + this.#dayZero;
    if (serial < 0) return exact(days);
    if (serial < 1) return format('hh:mm:ss', serial).replace(/:00$/, '');
    return isoDate(serial).replace(/ 00:00:00$|:00$/, '');
  }
}

/** `Date` is much quicker, but knows neither Excel's 29 February 1900 nor what it shows past the year 9999. */
function isoDate(serial: number): string {
  if (serial < LONGEST_DURATION_DAYS || serial >= YEAR_10000) return format('yyyy-mm-dd hh:mm:ss', serial);
  const seconds = Math.round((serial - YEAR_1970) * DAY_SECONDS);
  return new Date(seconds * 1000).toISOString().slice(0, 19).replace('T', ' ');
}

/** Excel's "d" is the day of the month, so it would start again after 31. */
function duration(pattern: string, days: number): string {
  const length = Math.abs(days);
  const wholeDays = Math.floor(Math.round(length * DAY_SECONDS) / DAY_SECONDS);
  const counting = tokenize(pattern).map(({ raw }) =>
    /^dd?$/i.test(raw) ? `"${String(wholeDays).padStart(raw.length, '0')}"` : raw,
  );
  return `${days < 0 ? '-' : ''}${shown(counting.join(''), length)}`;
}

const shown = (pattern: string, number: number): string =>
  format(pattern, number, { nbsp: false }).replace(/ +/g, ' ').trim();

/** Excel keeps 15 digits, which hides the noise of binary fractions. */
function exact(number: number): string {
  const text = String(number);
  return text.length <= 15 || Number.isInteger(number) ? text : String(Number(number.toPrecision(15)));
}

const hasWords = (text: string): boolean => /\p{L}/u.test(text);

const builtIn = (id: number): string => (LOCAL_CURRENCY.has(id) ? '#,##0.00' : getFormatFromId(id));

const digitsOf = (number: string): string => number.replace(/e.\d+$|\D/gi, '').replace(/^0+|0+$/g, '');
