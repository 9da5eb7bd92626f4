import type { Transcripts } from '../../user-data/transcripts.ts';
import type { Workers } from '../../workers/workers.ts';
import type { Sources } from '../sources/sources.ts';
import type { PageLoader } from './page-loader.ts';

export interface ReadDependencies {
  sources: Sources;
  loader: PageLoader;
  workers: Workers;
  transcripts: Pick<Transcripts, 'find'>;
}
