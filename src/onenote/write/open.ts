import { OneNoteReader } from '../../graph/onenote/reader.ts';
import { OneNoteWriter } from '../../graph/onenote/writer.ts';
import { Undo } from '../history/undo.ts';
import { Containers } from './containers.ts';
import { PageCreator } from './create.ts';
import type { WriteDependencies } from './dependencies.ts';
import { WriteLocks } from './locks.ts';
import { BulkMover } from './move-many.ts';
import { PageMover } from './move.ts';
import { PageEditor } from './page-editor.ts';
import { PagePatcher } from './patcher.ts';
import { PageRemover } from './remove.ts';
import { PageRestorer } from './restore.ts';
import { WriteSpacing } from './spacing.ts';
import { WriteTargets } from './targets.ts';

/** Everything that can change OneNote. */
export interface Writes {
  creator: PageCreator;
  containers: Containers;
  editor: PageEditor;
  remover: PageRemover;
  mover: PageMover;
  bulkMover: BulkMover;
  undo: Undo;
}

export function openWrites(
  given: Omit<WriteDependencies, 'reader' | 'writer' | 'locks' | 'spacing'>,
): Writes {
  const dependencies = {
    ...given,
    reader: new OneNoteReader(given.gate),
    writer: new OneNoteWriter(given.gate),
    locks: new WriteLocks(given),
    spacing: new WriteSpacing(given.clock),
  };
  const targets = new WriteTargets(dependencies);
  const patcher = new PagePatcher(dependencies, targets);
  const creator = new PageCreator(dependencies, targets);
  const editor = new PageEditor(dependencies, targets, patcher);
  const remover = new PageRemover(dependencies, targets);
  const mover = new PageMover(dependencies, targets, remover);
  const restorer = new PageRestorer(dependencies, targets, creator, patcher);
  return {
    creator,
    editor,
    remover,
    mover,
    containers: new Containers(dependencies),
    bulkMover: new BulkMover(dependencies, mover),
    undo: new Undo(dependencies, { editor, remover, mover, restorer }),
  };
}
