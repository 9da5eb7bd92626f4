import { Failure } from '../../core/failure.ts';
import type { PageContent, Root } from '../../model/model.ts';
import { isVersionOf } from '../../model/transcript.ts';
import type { Transcripts } from '../../user-data/transcripts.ts';
import type { ReadDependencies } from './dependencies.ts';

interface Dependencies extends ReadDependencies {
  transcripts: Transcripts;
}

/** Takes a model's reading of a page's handwriting. It changes nothing in OneNote. */
export class TranscriptWriter {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  async save(
    reference: string,
    root: Root | undefined,
    inkVersion: string,
    text: string,
  ): Promise<{ pageId: string; searchable: boolean }> {
    const { sources, loader, workers, transcripts } = this.#dependencies;
    const context = await sources.open();
    const hasThatInk = async ({ content }: { content: PageContent }): Promise<boolean> => {
      const seen = await workers.summarizeInk(content.inkml);
      return seen !== null && isVersionOf(seen, inkVersion);
    };
    const { located, content } = await loader.loadUnless(context, reference, {
      root,
      mustBeCurrent: true,
      enough: hasThatInk,
    });
    const ink = await workers.summarizeInk(content.inkml);
    if (!ink)
      throw new Failure('bad_input', 'That page has no handwriting.', 'Check pageId; nothing was saved.');
    if (!isVersionOf(ink, inkVersion)) {
      throw new Failure(
        'conflict',
        "inkVersion is not the page's: its handwriting has changed, or the version is another page's.",
        'Read the page again with get_page_content, and save what it shows now under its ink.version.',
      );
    }
    const pageId = located.page.id;
    await transcripts.save(pageId, ink.version, text);
    return { pageId, searchable: context.mirror?.page(pageId) !== undefined };
  }
}
