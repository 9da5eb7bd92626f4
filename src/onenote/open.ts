import type { Config } from '../config.ts';
import type { Clock } from '../core/clock.ts';
import type { Log } from '../core/log.ts';
import type { Gate } from '../graph/limits/gate.ts';
import { OneNoteReader } from '../graph/onenote/reader.ts';
import type { Tokens } from '../microsoft/tokens.ts';
import { Mirror, type Sync } from '../mirror/index.ts';
import { Transcripts } from '../user-data/transcripts.ts';
import type { Store } from '../store/store.ts';
import type { Workers } from '../workers/workers.ts';
import { ScopeResolver } from './query/scope-resolver.ts';
import { Queries } from './query/queries.ts';
import { Attachments } from './read/attachments.ts';
import { Catalog } from './catalog.ts';
import type { ExportOptions } from './export/export.ts';
import type { ExportReport } from './export/report.ts';
import { PageBatchReader } from './read/page-batch.ts';
import { History } from './history/history.ts';
import { ChangeList } from './history/list.ts';
import { PageLoader } from './read/page-loader.ts';
import { PageReader } from './read/page-reader.ts';
import { NotebookSelector } from './notebook-selector.ts';
import { Sources } from './sources/sources.ts';
import { StatusReporter } from './status.ts';
import { TranscriptWriter } from './read/transcript-writer.ts';
import { openWrites, type Writes } from './write/open.ts';

/** None of these holds anything that can write to OneNote. */
export interface ReaderServices {
  catalog: Catalog;
  queries: Queries;
  pageReader: PageReader;
}

export interface MainServices extends ReaderServices, Writes {
  changes: ChangeList;
  attachments: Attachments;
  batchReader: PageBatchReader;
  transcriptWriter: TranscriptWriter;
  selector: NotebookSelector;
  status: StatusReporter;
}

export interface OneNote {
  services: MainServices;
  readerServices: ReaderServices;
  /** Absent on Firestore without a bucket. */
  sync: Sync | undefined;
  export(options: ExportOptions): Promise<ExportReport>;
  fillInBackground(): void;
  close(): Promise<void>;
}

interface Options {
  gate: Gate;
  tokens: Tokens;
  store: Store;
  workers: Workers;
  clock: Clock;
  log: Log;
  dataDir: string;
  mirror: Config['mirror'];
}

export function openOneNote({ mirror: settings, tokens, ...dependencies }: Options): OneNote {
  const { gate, store, workers, clock, log } = dependencies;
  const transcripts = new Transcripts(store, clock, log);
  const history = new History(dependencies);
  // With reads switched off the mirror still hears of writes, so that it is sound when they are switched on again.
  const mirror =
    store.blobs &&
    new Mirror({ ...dependencies, ...settings, blobs: store.blobs, transcripts, tokens, listener: history });
  const sources = new Sources({
    reader: new OneNoteReader(gate),
    mirror: settings.readEnabled ? mirror : undefined,
    refreshSeconds: settings.refreshSeconds,
    clock,
  });
  const loader = new PageLoader(workers, clock, history);

  const readerServices = {
    catalog: new Catalog(sources),
    queries: new Queries(new ScopeResolver(sources, { workers, transcripts, clock })),
    pageReader: new PageReader({ sources, loader, workers, transcripts }),
  };
  return {
    readerServices,
    services: {
      ...readerServices,
      ...openWrites({ ...dependencies, sources, loader, mirror, transcripts, history }),
      changes: new ChangeList(history.changes, sources, store),
      attachments: new Attachments(sources, loader, workers),
      batchReader: new PageBatchReader({ sources, loader, workers, transcripts, clock }),
      transcriptWriter: new TranscriptWriter({ sources, loader, workers, transcripts }),
      selector: new NotebookSelector(sources, store),
      status: new StatusReporter(sources, gate, tokens, mirror?.sync),
    },
    sync: mirror?.sync,
    export: async (options) =>
      (await import('./export/export.ts')).exportNotebooks({ sources, workers, transcripts, clock }, options),
    fillInBackground: () => mirror?.fillInBackground(),
    close: async () => mirror?.close(),
  };
}
