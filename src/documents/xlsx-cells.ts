import type { ParentNode } from 'domhandler';
import { encodeXML } from 'entities';
import { format, getFormatFromId, getFormatInfo } from 'numfmt';
import type { Parts } from './office-package.ts';
import { children, first } from './xml.ts';

const ERROR_CELL = /(<c [^<>]*?)\bt="e"/g;
const UNCALCULATED_CELL = /<c (r="\w+")[^<>]*><f(?: [^<>]*)?>([^<]+)<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/g;
const NUMBER_CELL =
  /<c (r="\w+") (?:t="n" )?s="(\d+)"(?: t="n")?(?: [cv]m="\d+")?>(?:<f\b[^<>]*>(?:[^<]*<\/f>)?)?<v>([^<]+)<\/v><\/c>/g;

const textCell = (address: string, xml: string) => `<c ${address} t="str"><v>${xml}</v></c>`;

/**
 * Turns into text the cells that the workbook library would misread. It ignores number formats, so that 25% is 0.25,
 * and it takes two kinds of cell for empty: an error such as #DIV/0!, and a formula that a script wrote and Excel
 * never calculated. A calculated formula whose result is empty text has the type "str".
 */
export function rewriteCells(parts: Parts, styles: ParentNode | undefined): { rounded: boolean } {
  const formats = numberFormats(styles);
  let rounded = false;
  for (const [path, part] of parts) {
    if (!path.includes('worksheets/')) continue;
    const xml = part
      .toString('latin1')
      .replace(ERROR_CELL, '$1t="str"')
      .replace(UNCALCULATED_CELL, (cell, address: string, formula: string) =>
        cell.includes(' t="str"') ? cell : textCell(address, `=${formula}`),
      )
      .replace(NUMBER_CELL, (cell, address: string, style: string, value: string) => {
        const pattern = formats[Number(style)];
        const shown = pattern && format(pattern, Number(value), { nbsp: false }).replace(/ +/g, ' ').trim();
        // A format can hide its number altogether.
        if (!shown || !/\d/.test(shown)) return cell;
        rounded ||= !digitsOf(shown).includes(digitsOf(Number(value).toPrecision(15)));
        return textCell(address, encodeXML(shown));
      });
    parts.set(path, Buffer.from(xml, 'latin1'));
  }
  return { rounded };
}

const digitsOf = (number: string): string => number.replace(/e.\d+$|\D/g, '').replace(/^0+|0+$/g, '');

/** These built-in formats take their currency from the reader's computer, so the file does not say which it is. */
const LOCAL_CURRENCY = new Set([5, 6, 7, 8, 42, 44]);

/** By cell style. Dates have none, since they are clearer in ISO form than in anyone's local order. */
function numberFormats(styles: ParentNode | undefined): (string | undefined)[] {
  const custom = new Map(
    children(first(styles, 'numFmts')).map(({ attribs }) => [Number(attribs.numFmtId), attribs.formatCode]),
  );
  return children(first(styles, 'cellXfs')).map(({ attribs }) => {
    const id = Number(attribs.numFmtId ?? 0);
    try {
      const pattern = custom.get(id) ?? (LOCAL_CURRENCY.has(id) ? '#,##0.00' : getFormatFromId(id));
      if (/^(?:general|text|date|time|error)/.test(getFormatInfo(pattern).type)) return undefined;
      // The country in [$€-407] would swap the point and the comma in these cells alone.
      return pattern.replace(/(?<=\[\$[^\]-]{1,8})-[\w-]+/g, '');
    } catch {
      return undefined;
    }
  });
}
