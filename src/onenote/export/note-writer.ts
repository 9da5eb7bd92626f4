import { MINUTE } from '../../core/clock.ts';
import { ignoreFailure, isFailure } from '../../core/failure.ts';
import { sha256 } from '../../core/signing.ts';
import { version } from '../../core/version.ts';
import type { InkSummary } from '../../ink/summary.ts';
import { recognisedInk } from '../../model/file-reading.ts';
import { stampOf, type PageContent } from '../../model/model.ts';
import { isVersionOf, type InkVersions } from '../../model/transcript.ts';
import { pathOf } from '../rows.ts';
import { PageAttachments } from './attachments.ts';
import { bodyOf } from './body.ts';
import { relativeLink } from './file-names.ts';
import type { WriteOutcome } from './folder.ts';
import { identityOf, type ListedPage } from './inventory.ts';
import type { PlannedNote } from './layout.ts';
import type { NoteRecord } from './manifest.ts';
import { noteText, plain, type Handwriting } from './note-text.ts';
import type { ExportRun } from './run.ts';

/** Graph can serve old content just after an edit, so a page that was read this soon is read again by the next run. */
const SETTLED_AFTER = MINUTE;

/** A page's own time does not move with every edit, so its section's counts too. */
const stampsOf = ({ page, section }: ListedPage): string => `${stampOf(page)} ${stampOf(section)}`;

/** Exports one page. */
export class NoteWriter {
  readonly #run: ExportRun;
  readonly #note: PlannedNote;

  constructor(run: ExportRun, note: PlannedNote) {
    this.#run = run;
    this.#note = note;
  }

  /** As far as can be told before trying. */
  get needsRequest(): boolean {
    return !this.#note.located.hasCurrentCopy && !this.#earlierRead();
  }

  async write(): Promise<WriteOutcome | 'failed'> {
    const { retries, report } = this.#run;
    const { located, path } = this.#note;
    if (await this.#isUpToDate()) return 'unchanged';
    const content = await retries.item(() => this.#readContent());
    const outcome = isFailure(content) ? content : await this.#convert(content).catch(failureOfPage);
    if (isFailure(outcome)) {
      report.failure(pathOf(located), this.#run.folder.has(path) ? 'Not updated.' : 'Not exported.', outcome);
      return 'failed';
    }
    if (outcome === 'kept')
      report.remark(path, "Not updated, because it has been edited. Move it away to get OneNote's version.");
    return outcome;
  }

  #earlierRead(): NoteRecord['read'] | undefined {
    const { located, path } = this.#note;
    const record = this.#run.folder.manifest.notes.get(path);
    const isSame = record?.page === identityOf(located) && record.read?.stamps === stampsOf(located);
    return isSame ? record.read : undefined;
  }

  async #isUpToDate(): Promise<boolean> {
    const { folder } = this.#run;
    const { located, path } = this.#note;
    const read = located.hasCurrentCopy ? undefined : this.#earlierRead();
    if (!read || ![path, ...folder.manifest.notes.get(path)!.attachments].every((each) => folder.has(each)))
      return false;
    return (
      read.surroundingsHash ===
      this.#surroundingsHash(read.links, read.ink && (await this.#transcriptOf(read.ink)))
    );
  }

  /** A hash of what can change in the note while the page stays the same: front matter, link targets and transcript. */
  #surroundingsHash(links: string[], transcript: Handwriting['reading']): string {
    const frame = noteText(this.#note, { markdown: '', tags: [], handwriting: null, gaps: [] });
    const targets = links.map((address) => this.#run.links.resolve(address, this.#note));
    return sha256(JSON.stringify([version, frame, targets, transcript]));
  }

  async #readContent(): Promise<PageContent> {
    const { located } = this.#note;
    const { mirror, pages } = await this.#run.sources.open();
    const copy =
      located.hasCurrentCopy || mirror?.isOnDisk ? await mirror?.copy(located.page.id)?.read() : undefined;
    return copy ?? (await pages.liveContent(located)).content;
  }

  async #convert(content: PageContent): Promise<WriteOutcome> {
    const { workers, report } = this.#run;
    const note = this.#note;
    const attachments = new PageAttachments(this.#run, note);
    const { resources, hasContent } = await workers.renderPage(content.html, 'markdown');
    const addresses = new Map<string, string>();
    for (const resource of resources) {
      const path = await attachments.resource(resource);
      if (path) addresses.set(resource.id, relativeLink(note.path, path));
    }

    const links = new Set<string>();
    const body = bodyOf(content.html, {
      ofResource: (id) => addresses.get(id),
      ofLink: (address) => (links.add(address), this.#run.links.resolve(address, note)),
    });

    const ink = await workers.summarizeInk(content.inkml);
    const transcript = ink && (await this.#transcriptOf(ink));
    const drawn =
      ink &&
      (await attachments.handwriting({ html: hasContent ? content.html : null, inkml: content.inkml }));
    const handwriting = ink && {
      images: drawn?.paths ?? [],
      note: drawn?.note ?? null,
      reading: transcript ?? recognisedWordsOf(content, ink),
    };

    const warnings = content.fromFile?.warnings ?? [];
    for (const warning of warnings) report.remark(pathOf(note.located), warning);
    const gaps = [...warnings, ...attachments.gaps];
    const markdown = hasContent || !ink ? body.markdown : '';
    const read = {
      stamps: stampsOf(note.located),
      links: [...links],
      ink: ink && { version: ink.version, format1Version: ink.format1Version },
      surroundingsHash: this.#surroundingsHash([...links], transcript),
    };
    const text = noteText(note, { markdown, tags: body.tags, handwriting, gaps });
    return this.#save(
      text,
      [...attachments.paths],
      gaps.length === 0 && this.#mayRelyOnStamps() ? read : null,
    );
  }

  #mayRelyOnStamps(): boolean {
    const { hasCurrentCopy, section } = this.#note.located;
    return (
      !hasCurrentCopy && stampOf(section) > 0 && this.#run.clock.now() - stampOf(section) > SETTLED_AFTER
    );
  }

  #save(text: string, attachments: string[], read: NoteRecord['read']): WriteOutcome {
    const { folder } = this.#run;
    const { notes } = folder.manifest;
    const { path, located } = this.#note;
    const { id: sectionId, notebookId } = located.section;
    const record = { path, page: identityOf(located), sectionId, notebookId };
    // Until the new text is in place, the attachments of the old one are in use too.
    const both = [...new Set([...(notes.get(path)?.attachments ?? []), ...attachments])];
    notes.set(path, { ...record, attachments: both, read: null });
    const outcome = folder.write(path, text, located.modifiedAt);
    if (outcome !== 'kept') notes.set(path, { ...record, attachments, read });
    return outcome;
  }

  async #transcriptOf(ink: InkVersions): Promise<Handwriting['reading']> {
    const found = await ignoreFailure(
      this.#run.transcripts.find(this.#note.located.page.id, ink),
      'unreadable',
    );
    if (!found) return null;
    const age = isVersionOf(ink, found.inkVersion) ? '' : ' It is out of date: the ink has changed since.';
    return { label: `A model's transcript of the handwriting.${age}`, markdown: found.text };
  }
}

function recognisedWordsOf(content: PageContent, ink: InkSummary): Handwriting['reading'] {
  const { text, note } = recognisedInk(content, ink);
  return note ? { label: note, markdown: plain(text) } : null;
}

/** A page that is past a limit or damaged does not end the export. */
function failureOfPage(error: unknown) {
  if (isFailure(error, 'too_large', 'unreadable')) return error;
  throw error;
}
