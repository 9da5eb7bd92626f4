import { isFailure } from '../../core/failure.ts';
import type { InkSummary } from '../../ink/summary.ts';
import { isVersionOf } from '../../model/transcript.ts';
import type { ReadDependencies } from './dependencies.ts';
import type { LoadedPage } from './page-loader.ts';

export interface ShownTranscript {
  text: string;
  savedAt: string;
  /** The ink has changed since. */
  outOfDate: boolean;
  note: string;
}

/** The page's transcript as a reader is given it, and whether a new one is wanted. */
export async function transcriptToShow(
  transcripts: ReadDependencies['transcripts'],
  { located }: LoadedPage,
  ink: InkSummary,
): Promise<{ transcript: ShownTranscript | null; isWanted: boolean; trouble?: string }> {
  try {
    const found = await transcripts.find(located.page.id, ink);
    if (!found) return { transcript: null, isWanted: true };
    const outOfDate = !isVersionOf(ink, found.inkVersion);
    const note = `A model's reading of the handwriting, not typed by the author.${outOfDate ? ' It is out of date: the ink has changed since.' : ''}`;
    return {
      transcript: { text: found.text, savedAt: found.savedAt, outOfDate, note },
      isWanted: outOfDate,
    };
  } catch (error) {
    if (!isFailure(error)) throw error;
    return {
      transcript: null,
      isWanted: false,
      trouble: `A transcript may exist, but could not be read. ${error.what}`,
    };
  }
}
