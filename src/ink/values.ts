import type { TraceFormat } from './format.ts';

const code = (character: string) => character.charCodeAt(0);
const SPACE = code(' ');
const COMMA = code(',');
const MINUS = code('-');
const PLUS = code('+');
const DOT = code('.');
const HEX = code('#');
const ZERO = code('0');
const NINE = code('9');
const LOWER_E = code('e');
const UPPER_E = code('E');
const EXPLICIT = code('!');
const FIRST_DIFFERENCE = code("'");
const SECOND_DIFFERENCE = code('"');
const REPEAT = code('*');
const UNKNOWN = code('?');
const TRUE = code('T');
const FALSE = code('F');

/** Well past any 32-bit coordinate, and small enough for exact arithmetic. */
const MAX_VALUE = 1e12;
const unusualNumber = /[-+]?(?:#[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)/iy;

/** One coordinate as it moves along a trace. A prefix sets how values are read until the next prefix. */
class Channel {
  mode = EXPLICIT;
  value = 0;
  #velocity = 0;
  #acceleration = 0;

  take(number: number): void {
    let velocity = number;
    if (this.mode === EXPLICIT) velocity = number - this.value;
    else if (this.mode === SECOND_DIFFERENCE) velocity = this.#velocity + number;
    this.value = this.mode === EXPLICIT ? number : this.value + velocity;
    this.#acceleration = velocity - this.#velocity;
    this.#velocity = velocity;
  }

  /** The wildcard stands for the last value, velocity or acceleration, as the mode has it. */
  repeat(): void {
    if (this.mode === EXPLICIT) this.take(this.value);
    else this.take(this.mode === FIRST_DIFFERENCE ? this.#velocity : this.#acceleration);
  }

  /** The first point has no predecessor to have moved from. */
  rest(): void {
    this.#velocity = this.#acceleration = 0;
  }
}

const scratch = Buffer.alloc(64 * 1024);

/** Bytes scan faster than a slice of a string, and a closing comma spares every check for the end. */
function terminated(text: string): Uint8Array {
  const codes = text.length < scratch.length ? scratch : Buffer.alloc(text.length + 1);
  // As UTF-8, the first character beyond ASCII is a fault in the right place, and the scan ends there.
  codes.fill(0xff, codes.write(text, 0, text.length), text.length);
  codes[text.length] = COMMA;
  return codes;
}

/** No trace of this text has more points: each but the last takes two values and a comma. */
export function mostPoints(text: string): number {
  let points = 1;
  for (let at = text.indexOf(','); at >= 0; at = text.indexOf(',', at + 3)) points++;
  return points;
}

const isDigit = (character: number): boolean => character >= ZERO && character <= NINE;

/** The form that Graph sends, `12 -34 56, 13 -35 57`, is read a third sooner here. Undefined for any other. */
function scanPlainValues(
  codes: Uint8Array,
  length: number,
  out: Float64Array,
  start: number,
): number | undefined {
  let end = start;
  for (let at = 0; at <= length; at++) {
    for (let axis = 0; axis < 2; axis++) {
      if (codes[at] === SPACE) at++;
      else if (axis === 1) return undefined;
      const sign = codes[at] === MINUS ? -1 : 1;
      if (sign < 0) at++;
      const firstDigit = at;
      let number = 0;
      while (isDigit(codes[at]!)) number = number * 10 + (codes[at++]! - ZERO);
      if (at === firstDigit || number >= MAX_VALUE / 2) return undefined;
      out[end++] = sign * number;
    }
    while (codes[at] === SPACE || isDigit(codes[at]!)) at++;
    if (codes[at] !== COMMA) return undefined;
  }
  return end;
}

/**
 * Decodes a trace into `out` from `start`, as x, y, x, y in the trace's own units. Values may touch, as in `'3-5`.
 * It stops at the first fault and keeps the points before it, since every later difference would be misplaced.
 */
export function scanValues(
  text: string,
  format: TraceFormat,
  out: Float64Array,
  start: number,
): { end: number; damaged: boolean } {
  const codes = terminated(text);
  const isXThenY = format.x.position === 0 && format.y.position === 1;
  const plainEnd = isXThenY ? scanPlainValues(codes, text.length, out, start) : undefined;
  if (plainEnd !== undefined) return { end: plainEnd, damaged: false };

  const x = new Channel();
  const y = new Channel();
  const xPosition = format.x.position;
  const yPosition = format.y.position;
  const needed = Math.max(xPosition, yPosition, 1) + 1;
  const length = text.length;
  let end = start;
  let position = 0;
  let known = true;
  let at = 0;

  while (at <= length) {
    let character = codes[at]!;
    if (character <= SPACE) {
      at++;
      continue;
    }
    if (character === COMMA) {
      if (position > 0) {
        if (position < needed || !(Math.abs(x.value) + Math.abs(y.value) < MAX_VALUE)) break;
        if (known) {
          if (end === start) {
            x.rest();
            y.rest();
          }
          out[end++] = x.value;
          out[end++] = y.value;
        }
      }
      position = 0;
      known = true;
      at++;
      continue;
    }

    const channel = position === xPosition ? x : position === yPosition ? y : undefined;
    const first = at;
    const sign = character === MINUS ? -1 : 1;
    if (character === MINUS) character = codes[++at]!;
    const firstDigit = at;
    let number = 0;
    while (character >= ZERO && character <= NINE) {
      number = number * 10 + (character - ZERO);
      character = codes[++at]!;
    }

    if (at > firstDigit && character !== DOT && character !== LOWER_E && character !== UPPER_E) {
      channel?.take(sign * number);
    } else if (at > first || character === DOT || character === PLUS || character === HEX) {
      unusualNumber.lastIndex = first;
      const written = unusualNumber.exec(text)?.[0];
      if (written === undefined) return { end, damaged: true };
      channel?.take(sign * Number(written.replace(/^[-+]/, '').replace('#', '0x')));
      at = first + written.length;
    } else if (character === EXPLICIT || character === FIRST_DIFFERENCE || character === SECOND_DIFFERENCE) {
      if (channel) channel.mode = character;
      at++;
      continue;
    } else {
      if (character === REPEAT) channel?.repeat();
      else if (character === UNKNOWN) known &&= !channel;
      else if (channel || (character !== TRUE && character !== FALSE)) break;
      at++;
    }
    position++;
  }
  return { end, damaged: at <= length };
}
