import { cutShort, damaged, unsupported } from '../failures.ts';
import { Role } from '../schema.ts';
import { Budget } from './budget.ts';
import { Cursor } from './cursor.ts';
import { GUID_BYTES, Ids, storedGuid } from './ids.ts';
import { longReference } from './node-lists.ts';
import { Package } from './package.ts';
import { Header, RevisionStore } from './revision-store.ts';
import { Space, type Node } from './space.ts';
import type { Store } from './store.ts';

const SECTION = storedGuid('7b5c52e4-d88c-4da7-aeb1-5378d02996d3');
const TABLE_OF_CONTENTS = storedGuid('43ff2fa1-efd9-4c76-9ee2-10ea5722765f');
const PACKAGE = storedGuid('638de92f-a6d4-4bc1-9a36-b3fc2511a5b7');
const REVISION_STORE = storedGuid('109add3f-911b-49f5-a5d0-1791edc8aed8');
const COMPOUND_FILE = Buffer.from('d0cf11e0a1b11ae1', 'hex');

const PACKAGING_OFFSET = 48;
const OLDEST_READER_OFFSET = 76;
const ONENOTE_2010 = 0x2a;
const REVISION_STORE_HEADER_BYTES = 1024;

/** Decides by the header alone: either packaging can come from anywhere. */
export function openStore(file: Uint8Array): Store {
  const bytes = Buffer.from(file.buffer, file.byteOffset, file.length);
  const has = (expected: Buffer, at: number) => expected.equals(bytes.subarray(at, at + expected.length));
  const source = { bytes, ids: new Ids(), budget: new Budget(bytes.length) };

  if (bytes.length === 0) throw unsupported('The file is empty.');
  if (has(COMPOUND_FILE, 0)) {
    throw unsupported(
      'The file is rights-protected, or is another kind of Office file.',
      'Read it in Office.',
    );
  }
  if (!has(SECTION, 0) && !has(TABLE_OF_CONTENTS, 0)) throw unsupported('The file is not a OneNote section.');
  if (bytes.length < PACKAGING_OFFSET + 2 * GUID_BYTES) throw cutShort();
  if (has(PACKAGE, PACKAGING_OFFSET)) return new Package(source, 0);
  if (!has(REVISION_STORE, PACKAGING_OFFSET)) throw unsupported('The file is in an unknown OneNote format.');
  if (bytes.length < REVISION_STORE_HEADER_BYTES) throw cutShort();

  // Newer downloads wrap a package in an empty revision store.
  const log = longReference(new Cursor(bytes, Header.log));
  const afterLog = log.offset + log.length;
  if (has(PACKAGE, afterLog + PACKAGING_OFFSET)) return new Package(source, afterLog);

  if (has(SECTION, 0) && bytes.readUInt32LE(OLDEST_READER_OFFSET) < ONENOTE_2010) {
    throw unsupported(
      'The section is in the format of OneNote 2007 or earlier.',
      'Convert its notebook in the OneNote desktop app, then export it again.',
    );
  }
  return new RevisionStore(source);
}

/** The object that lists a section's pages, or a table's entries. */
export function openRoot(store: Store): { space: Space; root: Node } {
  const revision = store.revision(store.rootSpace);
  const space = revision && new Space(store.source, revision);
  const root = space?.root(Role.content);
  if (!space || !root) throw damaged('its list of contents is missing');
  return { space, root };
}
