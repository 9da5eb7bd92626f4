import type { Clock } from '../../core/clock.ts';
import type { Transcripts } from '../../user-data/transcripts.ts';
import type { Workers } from '../../workers/workers.ts';
import type { Sources } from '../sources/sources.ts';
import type { ExportFolder } from './folder.ts';
import type { Links } from './links.ts';
import type { ExportReport } from './report.ts';
import type { Retries } from './retries.ts';

export interface ExportDependencies {
  sources: Sources;
  workers: Workers;
  transcripts: Pick<Transcripts, 'find'>;
  clock: Clock;
}

/** What the pages of one export share. */
export interface ExportRun extends ExportDependencies {
  folder: ExportFolder;
  links: Links;
  retries: Retries;
  report: ExportReport;
}
