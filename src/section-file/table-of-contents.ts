import { Property } from './schema.ts';
import { openRoot, openStore } from './store/open.ts';
import { guidOf } from './store/values.ts';

export interface ContentsEntry {
  /** Of a section's file or a group's folder. */
  name: string;
  order: number;
  guid: string | null;
}

/** Reads a `.onetoc2`. It is good for order only: entries repeat, outlive their files and can be absent. */
export function readTableOfContents(bytes: Uint8Array): ContentsEntry[] {
  const { space, root } = openRoot(openStore(bytes));
  return space.children(root, Property.entries).map((entry) => ({
    name: entry.properties.text(Property.entryName) ?? '',
    order: entry.properties.integer(Property.entryPosition) ?? 0,
    guid: guidOf(entry, Property.fileGuid),
  }));
}
