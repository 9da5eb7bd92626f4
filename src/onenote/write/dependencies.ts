import type { Clock } from '../../core/clock.ts';
import type { Log } from '../../core/log.ts';
import type { Gate } from '../../graph/limits/gate.ts';
import type { OneNoteReader } from '../../graph/onenote/reader.ts';
import type { OneNoteWriter } from '../../graph/onenote/writer.ts';
import type { Mirror } from '../../mirror/index.ts';
import type { Transcripts } from '../../user-data/transcripts.ts';
import type { Store } from '../../store/store.ts';
import type { Workers } from '../../workers/workers.ts';
import type { History } from '../history/history.ts';
import type { PageLoader } from '../read/page-loader.ts';
import type { Sources } from '../sources/sources.ts';
import type { WriteLocks } from './locks.ts';
import type { WriteSpacing } from './spacing.ts';

/** What every kind of write works with. */
export interface WriteDependencies {
  gate: Gate;
  /** For reads during a write, which must not feed the mirror as a read context does. */
  reader: OneNoteReader;
  writer: OneNoteWriter;
  sources: Sources;
  loader: PageLoader;
  /** Present whenever there are blobs, whether or not reads use it. */
  mirror: Mirror | undefined;
  transcripts: Transcripts;
  history: History;
  locks: WriteLocks;
  spacing: WriteSpacing;
  store: Store;
  workers: Workers;
  clock: Clock;
  log: Log;
}
