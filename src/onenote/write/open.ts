import { OneNoteReader } from '../../graph/onenote/reader.ts';
import { OneNoteWriter } from '../../graph/onenote/writer.ts';
import { Containers } from './containers.ts';
import { PageCreator } from './create.ts';
import { WriteTargets } from './targets.ts';
import { PageMover } from './move.ts';
import type { WriteParts } from './dependencies.ts';
import { PageRemover } from './remove.ts';
import { PageEditor } from './page-editor.ts';
import { WriteLocks } from './locks.ts';

/** Everything that can change OneNote. */
export interface Writes {
  create: PageCreator;
  containers: Containers;
  revise: PageEditor;
  remove: PageRemover;
  move: PageMover;
}

export function openWrites(given: Omit<WriteParts, 'reader' | 'writer' | 'turns'>): Writes {
  const parts = {
    ...given,
    reader: new OneNoteReader(given.gate),
    writer: new OneNoteWriter(given.gate),
    turns: new WriteLocks(given),
  };
  const desk = new WriteTargets(parts);
  const remove = new PageRemover(parts, desk);
  return {
    create: new PageCreator(parts, desk),
    containers: new Containers(parts),
    revise: new PageEditor(parts, desk),
    remove,
    move: new PageMover(parts, desk, remove),
  };
}
