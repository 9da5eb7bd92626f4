import { MB, tooLarge } from '../core/limits.ts';
import type { Fields } from './store.ts';

// Firestore's rules, applied to both stores, so that what works on a laptop also works on Cloud Run.

const MAX_DOCUMENT_BYTES = MB;
const MAX_ID_BYTES = 1500;
const MAX_DEPTH = 20;

export function checkPath(path: string, kind: 'document' | 'collection'): void {
  const ids = path.split('/');
  if (ids.length % 2 !== (kind === 'document' ? 0 : 1)) throw new TypeError(`Not the path of a ${kind}.`);
  if (ids.some((id) => /^(\.{0,2}|__.*__)$/.test(id) || Buffer.byteLength(id) > MAX_ID_BYTES)) {
    throw new TypeError('A path holds an id that is empty, reserved or too long.');
  }
}

export function checkDocument(path: string, fields: Fields): void {
  checkPath(path, 'document');
  // Firestore charges 16 bytes for a document's name and 32 for the document.
  if (sizeOf(path, 0) + 16 + sizeOf(fields, 0) + 32 > MAX_DOCUMENT_BYTES) {
    throw tooLarge(
      'The record to be stored',
      MAX_DOCUMENT_BYTES,
      'Nothing was stored; try with less content.',
    );
  }
}

export function checkBlobName(name: string): void {
  if (name.split('/').some((part) => part === '' || part.startsWith('.') || part.includes('\\'))) {
    throw new TypeError('A blob name holds a part that is empty, starts with a dot or has a backslash.');
  }
}

/** The bytes that Firestore charges for a value. Throws for a value that a document cannot hold. */
function sizeOf(value: unknown, depth: number): number {
  if (typeof value === 'string') return Buffer.byteLength(value) + 1;
  if (typeof value === 'boolean' || value === null) return 1;
  if (Number.isFinite(value)) return 8;
  if (depth >= MAX_DEPTH) throw new TypeError(`A document cannot be nested more than ${MAX_DEPTH} deep.`);
  const sumOf = (parts: unknown[]) => parts.reduce<number>((sum, part) => sum + sizeOf(part, depth + 1), 0);
  if (Array.isArray(value)) {
    if (value.some(Array.isArray)) throw new TypeError('A document cannot hold an array inside an array.');
    return sumOf(value);
  }
  if (typeof value === 'object' && [Object.prototype, null].includes(Object.getPrototypeOf(value))) {
    return sumOf(Object.keys(value)) + sumOf(Object.values(value));
  }
  throw new TypeError(`A document holds JSON only, which this ${typeof value} value is not.`);
}
