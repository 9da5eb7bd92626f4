/** Reads a file as the tools do. */
import assert from 'node:assert/strict';
import { excerptOf } from '../../src/documents/excerpt/excerpt.ts';
import { parsePages, type DocumentRequest } from '../../src/documents/excerpt/request.ts';
import { readDocument } from '../../src/documents/read.ts';

/** Whatever has text is given as one text: the reply to `request`, were there no limit on a reply's length. */
export async function read(
  name: string | null,
  bytes: Uint8Array,
  mimeType: string | null = null,
  request: DocumentRequest = {},
) {
  const reading = await readDocument(
    { name, mimeType, bytes },
    { pages: parsePages(request.pages), encoding: request.encoding },
  );
  if (reading.kind === 'picture' || reading.kind === 'unreadable') return reading;
  const { content, note } = excerptOf(reading, request, undefined, Infinity);
  return { kind: 'text' as const, markdown: content, note };
}

export async function markdownOf(name: string, bytes: Uint8Array) {
  const reading = await read(name, bytes);
  assert.ok(reading.kind === 'text', reading.note ?? undefined);
  return reading.markdown;
}

export async function whyUnreadable(...file: Parameters<typeof read>) {
  const reading = await read(...file);
  assert.ok(reading.kind === 'unreadable');
  return reading.note;
}
