import { Failure } from '../../core/failure.ts';
import type { Root } from '../../model/model.ts';
import { isVersionOf } from '../../model/transcript.ts';
import type { Transcripts } from '../../user-data/transcripts.ts';
import type { Workers } from '../../workers/workers.ts';
import type { PageLoader } from './page-loader.ts';
import type { Sources } from '../sources/sources.ts';

interface Parts {
  sources: Sources;
  openings: PageLoader;
  workers: Workers;
  transcripts: Transcripts;
}

/** Takes a model's reading of a page's handwriting. It changes nothing in OneNote. */
export class TranscriptWriter {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async save(
    reference: string,
    root: Root | undefined,
    inkVersion: string,
    text: string,
  ): Promise<{ pageId: string; searchable: boolean }> {
    const { sources, openings, workers, transcripts } = this.#parts;
    const visit = await sources.visit();
    const located = await openings.locate(visit, reference, root);
    const pageId = located.page.id;

    // What was last shown may be older than what the mirror has seen since.
    const mirroredVersion = visit.glance?.survey.pages.get(pageId)?.copy?.inkVersion;
    const mayBeCurrent = mirroredVersion === undefined || mirroredVersion === inkVersion;
    const { content } = await openings.findIn(visit, located, async ({ inkml }) => {
      const seen = await workers.summarizeInk(inkml);
      return mayBeCurrent && seen && isVersionOf(seen, inkVersion) ? inkVersion : undefined;
    });
    const ink = await workers.summarizeInk(content.inkml);
    if (!ink) {
      throw new Failure('bad_input', 'That page has no handwriting.', 'Check pageId; nothing was saved.');
    }
    if (!isVersionOf(ink, inkVersion)) {
      throw new Failure(
        'conflict',
        "inkVersion is not the page's: its handwriting has changed, or the version is another page's.",
        'Read the page again with get_page_content, and save what it shows now under its ink.version.',
      );
    }
    await transcripts.save(pageId, ink.version, text);
    return { pageId, searchable: visit.glance?.survey.pages.has(pageId) ?? false };
  }
}
