import { OneNoteReader } from '../../graph/onenote-reader.ts';
import { OneNoteWriter } from '../../graph/onenote-writer.ts';
import { Containers } from './containers.ts';
import { Create } from './create.ts';
import { Desk } from './desk.ts';
import { Move } from './move.ts';
import type { WriteParts } from './parts.ts';
import { Remove } from './remove.ts';
import { Revise } from './revise.ts';
import { Turns } from './turns.ts';

/** Everything that can change OneNote. */
export interface Writes {
  create: Create;
  containers: Containers;
  revise: Revise;
  remove: Remove;
  move: Move;
}

export function openWrites(given: Omit<WriteParts, 'reader' | 'writer' | 'turns'>): Writes {
  const parts = {
    ...given,
    reader: new OneNoteReader(given.gate),
    writer: new OneNoteWriter(given.gate),
    turns: new Turns(given),
  };
  const desk = new Desk(parts);
  const remove = new Remove(parts, desk);
  return {
    create: new Create(parts, desk),
    containers: new Containers(parts),
    revise: new Revise(parts, desk),
    remove,
    move: new Move(parts, desk, remove),
  };
}
