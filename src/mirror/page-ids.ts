import { Failure, ignoreFailure } from '../core/failure.ts';
import type { PageContent } from '../model/model.ts';
import type { Workers } from '../workers/workers.ts';
import type { SyncStatus } from './status/sync-status.ts';

/** Maps the ids that we have shown to Graph's. A page that was first seen in a section file may have been shown under a guess. */
export class PageIds {
  readonly #status: SyncStatus;
  readonly #workers: Workers;

  constructor(status: SyncStatus, workers: Workers) {
    this.#status = status;
    this.#workers = workers;
  }

  /** Only its section's file has shown the page, so its id in Graph is unknown, or at best derived. */
  isUnlisted(id: string): boolean {
    return this.#status.find(id)?.entry.graphId === null;
  }

  /** The id that names the page for good, whatever a listing shows. */
  keyOf(id: string): string {
    return this.#status.find(id)?.entry.id ?? id;
  }

  /** The id that a listing has shown for the page, else `id` itself. */
  inGraph(id: string): string {
    return this.#status.find(id)?.entry.graphId ?? id;
  }

  /** Fails for an id that a caller may mean either of two pages by. */
  assertUnambiguous(id: string): void {
    const claimants = this.#status.claimantsOf(id);
    if (!claimants) return;
    const choices = claimants.map((page) => `${page.entry.id} for "${page.entry.title}"`);
    throw new Failure(
      'conflict',
      'That id was shown for one page, but OneNote has it for another.',
      `Pass ${choices.join(', or ')}.`,
    );
  }

  /** Whether content that a derived id led to has the page's title, which no other page of its section has. */
  async isContentOf(id: string, { html }: PageContent): Promise<boolean> {
    const page = this.#status.find(id);
    const rendered = await ignoreFailure(this.#workers.renderPage(html, 'markdown'));
    const [titled, ...others] =
      page?.parent.pages.filter(({ entry }) => entry.title === rendered?.title) ?? [];
    return titled !== undefined && titled.entry === page?.entry && others.length === 0;
  }
}
