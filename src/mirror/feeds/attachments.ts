import { isFailure } from '../../core/failure.ts';
import { OneNoteReader } from '../../graph/onenote/reader.ts';
import { isFileResource } from '../../model/file-reading.ts';
import type { IndexedAttachment } from '../../search/page-lists.ts';
import type { Dependencies } from '../dependencies.ts';
import { startRead } from '../ingest/ingest.ts';
import type { Observation } from '../ingest/observation.ts';
import { MOST_ATTACHMENT_CHARACTERS } from '../status/attachments.ts';
import type { Task } from '../status/plan.ts';
import { itemFailure, type RunLimits } from '../sync/run-limits.ts';
import type { Feed } from './feed.ts';
import type { SectionFileFeed } from './section-files.ts';

/** Reads the text of attachments: from the cache, else from their section's file, else from OneNote's API. */
export class AttachmentFeed implements Feed<'attachments'> {
  readonly #mirror: Dependencies;
  readonly #limits: RunLimits;
  readonly #files: SectionFileFeed | undefined;

  constructor(mirror: Dependencies, limits: RunLimits, files: SectionFileFeed | undefined) {
    this.#mirror = mirror;
    this.#limits = limits;
    this.#files = files;
  }

  async *read({
    status: { section },
    attachments,
  }: Extract<Task, { kind: 'attachments' }>): AsyncGenerator<Observation> {
    const { resources, gate, replica } = this.#mirror;
    const inFile = new Map<string, IndexedAttachment>();
    for (const attachment of attachments) {
      if (this.#limits.isOutOfTime) return;
      const { resourceId: id } = attachment;
      const cached = await resources.get(section.notebookId, id);
      if (cached) yield await this.#extract(attachment, cached);
      else if (isFileResource(id)) inFile.set(id, attachment);
      else {
        const reader = new OneNoteReader(gate, this.#limits.budget);
        const reply = await this.#limits
          .send(() => reader.resource({ root: section.root, id }))
          .catch(itemFailure);
        if (!isFailure(reply)) await resources.putIfRoom(section.notebookId, id, reply.bytes, 'attachment');
        yield isFailure(reply)
          ? this.#seen(id, null, reply.code !== 'too_large')
          : await this.#extract(attachment, reply.bytes);
      }
    }

    if (inFile.size === 0) return;
    const guids = [...inFile.values()].flatMap(
      ({ pageId }) => replica.state.get('page', pageId)?.file?.guid ?? [],
    );
    try {
      for await (const { id, bytes } of this.#files?.resources(section, guids) ?? []) {
        const attachment = inFile.get(id);
        if (attachment && inFile.delete(id)) yield await this.#extract(attachment, bytes);
        if (this.#limits.isOutOfTime) return;
      }
    } catch (error) {
      itemFailure(error);
    }
    for (const id of inFile.keys()) yield this.#seen(id, null, true);
  }

  async #extract({ resourceId, name, mimeType }: IndexedAttachment, bytes: Uint8Array): Promise<Observation> {
    const reading = this.#mirror.workers.documentText({ name, mimeType, bytes }, MOST_ATTACHMENT_CHARACTERS);
    const text = await reading.catch(itemFailure);
    return isFailure(text)
      ? this.#seen(resourceId, null, text.code === 'timeout')
      : this.#seen(resourceId, text, false);
  }

  #seen(resourceId: string, text: string | null, isWorthRetrying: boolean): Observation {
    return { kind: 'attachment', start: startRead(this.#mirror), resourceId, text, isWorthRetrying };
  }
}
