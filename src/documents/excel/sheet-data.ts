import type { ParentNode } from 'domhandler';
import { decodeXML } from 'entities/decode';
import type { Part } from '../office/part.ts';
import { refuseToHold, TreeBuilder } from '../office/xml.ts';

/** A cell as it is stored. Nearly all hold one plain value; the others come as a tree. */
export interface StoredCell {
  address: string | undefined;
  style: string | undefined;
  type: string | undefined;
  content: string | ParentNode;
}

export interface RowVisitor {
  /** `attributes` are as written. The row's cells follow. */
  startRow(attributes: string): void;
  addCell(cell: StoredCell): void;
  isEnough(): boolean;
}

const DATA_START = /<(?:\w+:)?sheetData\s*>/;
const DATA_END = /<\/(?:\w+:)?sheetData\s*>/;
const UP_TO_LAST_ROW_END = /^[^]*<\/(?:\w+:)?row\s*>/;
const ROW_OR_CELL = /<(?:\w+:)?(?:row\b([^<>]*)>|c\b([^<>/]*)(?:\/>|>([^]*?)(?:<\/(?:\w+:)?c\s*>|$)))/g;
const PLAIN_VALUE = /^(?:<f\b[^<>]*(?:\/>|>[^<]*<\/f>))?<v>([^<]+)<\/v>$|^<is><t\b[^<>]*>([^<]*)<\/t><\/is>$/;
/** More than any tag that is looked for, since one can lie across two pieces of the file. */
const OVERLAP = 64;

export const attributeReader = (name: string): ((attributes: string) => string | undefined) => {
  const pattern = new RegExp(`\\s${name}\\s*=\\s*["']([^"']*)`);
  return (attributes) => pattern.exec(attributes)?.[1];
};
const [addressIn, styleIn, typeIn] = [attributeReader('r'), attributeReader('s'), attributeReader('t')];

/**
 * Streams a sheet's rows to `visitor`, and returns the rest of its XML. The rows are matched as text: a general
 * parser takes several times as long, and millions of cells would then outlast a call.
 */
export async function streamRows(sheet: Part, visitor: RowVisitor): Promise<ParentNode> {
  const rest = new TreeBuilder();
  let place: 'before' | 'inside' | 'after' = 'before';
  /** The text that is not yet dealt with is `searched`, then `tail`. */
  let [searched, tail] = ['', ''];
  const take = (length: number, skipped = 0) => {
    const taken = searched + tail.slice(0, length);
    [searched, tail] = ['', tail.slice(length + skipped)];
    return taken;
  };
  for await (const text of sheet.texts()) {
    tail += text;
    const start = place === 'before' && DATA_START.exec(tail);
    if (start) {
      rest.write(take(start.index, start[0].length));
      place = 'inside';
    }
    if (place === 'inside') {
      const end = DATA_END.exec(tail);
      const length = end?.index ?? UP_TO_LAST_ROW_END.exec(tail)?.[0].length;
      if (length !== undefined) visitRows(take(length, end?.[0].length), visitor);
      if (end) place = 'after';
    }
    const settled = Math.max(0, tail.length - OVERLAP);
    if (place === 'inside') searched = take(settled);
    else rest.write(take(settled));
    refuseToHold(searched.length);
    if (visitor.isEnough()) return rest.finish();
  }
  if (place === 'inside') throw new Error('The sheet is cut short.');
  rest.write(tail);
  return rest.finish();
}

function visitRows(xml: string, visitor: RowVisitor): void {
  for (const [, row, cell = '', inner] of xml.matchAll(ROW_OR_CELL)) {
    if (row !== undefined) visitor.startRow(row);
    else
      visitor.addCell({
        address: addressIn(cell),
        style: styleIn(cell),
        type: typeIn(cell),
        content: inner ? contentOf(inner) : '',
      });
  }
}

function contentOf(xml: string): StoredCell['content'] {
  const plain = PLAIN_VALUE.exec(xml);
  if (plain) return decodeXML(plain[1] ?? plain[2]!);
  const builder = new TreeBuilder();
  builder.write(xml);
  return builder.finish();
}
