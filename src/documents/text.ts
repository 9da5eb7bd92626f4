import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { Failure } from '../core/failure.ts';

export function parseEncoding(label: string | undefined): string | undefined {
  if (label === undefined) return undefined;
  const name = normalizeEncoding(label);
  if (name && name !== 'replacement') return name;
  throw new Failure(
    'bad_input',
    'encoding is not the label of an encoding.',
    'Use a WHATWG label, such as windows-1252, windows-1251, shift_jis, gbk or utf-16le.',
  );
}

/** A byte-order mark counts for more than `encoding`, which is a WHATWG label. */
export const decodeText = (bytes: Uint8Array, encoding = 'utf-8'): string =>
  legacyHookDecode(bytes, encoding);

/** Nothing in a file says which code page it is in, so the caller is asked. */
export const encodingRemark = (text: string): string | false =>
  (text.includes('\uFFFD') || text.includes('\0')) &&
  'Some characters could not be read, so the file may not be in UTF-8. Read it again with encoding, such as windows-1252 (Western Windows and its Excel), windows-1251, shift_jis or utf-16le.';
