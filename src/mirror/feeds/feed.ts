import type { Observation } from '../ingest/observation.ts';
import type { Task } from '../status/plan.ts';

/** Something that the mirror is filled from. A failure of one item is an observation; one of the whole feed is thrown. */
export interface Feed<Kind extends Task['kind']> {
  read(task: Extract<Task, { kind: Kind }>): AsyncIterable<Observation>;
}
