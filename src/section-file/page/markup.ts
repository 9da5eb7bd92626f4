import { escapeUTF8 } from 'entities';

type Values = Record<string, string | number | false | null | undefined>;

/** Control characters, OneNote's own markers, and the stand-in for an embedded object. */
const UNPRINTABLE = /[^\P{Cc}\t\n\v\r]|[\uFDD0-\uFDEF\uFFFC]/gu;

export const printable = (text: string): string => text.replace(UNPRINTABLE, '');

export const escaped = (text: string): string => escapeUTF8(printable(text));

const isGiven = (value: Values[string]): value is string | number => !!value || value === 0;

/** Leaves out the attributes that are empty or not given. Without `content`, the element closes itself. */
export function element(name: string, attributes: Values, content?: string): string {
  let start = `<${name}`;
  for (const key in attributes) {
    const value = attributes[key];
    if (isGiven(value)) start += ` ${key}="${typeof value === 'number' ? value : escaped(value)}"`;
  }
  return content === undefined ? `${start} />` : `${start}>${content}</${name}>`;
}

/** The value of a `style` attribute. Numbers are pixels. */
export function css(declarations: Values): string {
  let style = '';
  for (const key in declarations) {
    const value = declarations[key];
    if (isGiven(value)) style += `;${key}:${typeof value === 'number' ? `${Math.round(value)}px` : value}`;
  }
  return style.slice(1);
}
