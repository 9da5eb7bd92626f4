import { SECOND, type Clock } from '../../core/clock.ts';
import { timeLeft } from '../../core/deadline.ts';
import { ignoreFailure, isFailure } from '../../core/failure.ts';
import { limits } from '../../core/limits.ts';
import { joinNotes } from '../../core/notes.ts';
import type { Remark } from '../../core/notes.ts';
import { textPart } from '../../core/text-parts.ts';
import type { InkSummary } from '../../ink/summary.ts';
import { isGeneral, withNotes, type Fresh, type Freshness } from '../../mirror/index.ts';
import { recognisedInk } from '../../model/file-reading.ts';
import type { Root } from '../../model/model.ts';
import { titleOf } from '../../model/places.ts';
import { isVersionOf } from '../../model/transcript.ts';
import type { PageFormat } from '../../page/render.ts';
import { pathOf } from '../rows.ts';
import type { ReadContext } from '../sources/sources.ts';
import type { ReadDependencies } from './dependencies.ts';
import type { LoadedPage, PageCursor } from './page-loader.ts';

interface PageText {
  id: string;
  title: string;
  path: string;
  content: string;
  contentTruncated: boolean;
  handwriting: string | null;
}

/** Which of the pages comes next. `begun` is set if that one has been loaded already. */
export interface BatchPosition {
  index: number;
  begun?: (PageCursor & { character: number }) | undefined;
}

export type Batch = Fresh<{
  items: (PageText | { id: string; error: string })[];
  next: BatchPosition | null;
}>;

interface Dependencies extends ReadDependencies {
  clock: Clock;
}

interface Options {
  root: Root | undefined;
  format: PageFormat;
  from: BatchPosition | undefined;
}

/** With less time than this left, the next page is left to the cursor. */
const TIME_FOR_A_PAGE = 10 * SECOND;

/** The text of several pages in one reply. They are read in turn, so that no request goes on a page that does not fit. */
export class PageBatchReader {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  async read(references: string[], { root, format, from }: Options): Promise<Batch> {
    const { sources, workers, clock } = this.#dependencies;
    const context = await sources.open();
    // One refresh shows which copies are current. Reading each page live would cost a request or two a page.
    if (context.mirror?.holdsAny(root)) await context.mirror.refresh();

    const items: Batch['items'] = [];
    const freshnesses: Freshness[] = [];
    const unreadInk: string[] = [];
    const reply = (next: BatchPosition | null, remark?: Remark): Batch => ({
      items,
      next,
      freshness: withNotes(
        leastFresh(freshnesses),
        remark,
        unreadInk.length > 0 &&
          `Handwriting with no transcript is left out of ${unreadInk.join(', ')}; get_page_content shows it.`,
      ),
    });

    let room: number = limits.textPartCharacters;
    for (let index = from?.index ?? 0; index < references.length; index++) {
      const reference = references[index]!;
      const isFirst = items.length === 0;
      if (!isFirst && (room <= 0 || timeLeft(clock) < TIME_FOR_A_PAGE)) return reply({ index });
      try {
        const begun = isFirst ? from?.begun : undefined;
        const loaded = await this.#load(context, reference, root, begun);
        const { located, hash } = loaded;
        const at = (character: number): BatchPosition => ({
          index,
          begun: { root: located.section.root, pageId: located.page.id, hash, character },
        });
        const [{ content }, ink] = await Promise.all([
          workers.renderPage(loaded.content.html, format),
          begun?.character ? null : workers.summarizeInk(loaded.content.inkml),
        ]);
        const handwriting = ink && (await this.#handwritingOf(loaded, ink));
        room -= content.length - (begun?.character ?? 0) + (handwriting?.length ?? 0);
        if (room < 0 && !isFirst) return reply(at(0));

        const part = textPart(content, begun?.character ?? 0);
        const title = titleOf(located.page);
        items.push({
          id: located.page.id,
          title,
          path: pathOf(located),
          content: part.text,
          contentTruncated: part.next !== null,
          handwriting,
        });
        freshnesses.push(loaded.freshness);
        if (ink?.strokes && !handwriting) unreadInk.push(`"${title}"`);
        if (part.next !== null) return reply(at(part.next));
      } catch (error) {
        if (!isFailure(error) || (isGeneral(error) && isFirst)) throw error;
        if (isGeneral(error))
          return reply({ index }, `The other pages are left to nextCursor. ${error.message}`);
        items.push({ id: reference, error: error.message });
      }
    }
    return reply(null);
  }

  async #load(
    context: ReadContext,
    reference: string,
    root: Root | undefined,
    begun: BatchPosition['begun'],
  ): Promise<LoadedPage> {
    const { loader } = this.#dependencies;
    if (begun?.character) return loader.resume(context, begun);
    // Nothing of it has been shown, so it does not matter if it has changed.
    const kept = begun && (await ignoreFailure(loader.resume(context, begun), 'conflict'));
    return kept ?? loader.load(context, reference, root);
  }

  async #handwritingOf({ located, content }: LoadedPage, ink: InkSummary): Promise<string | null> {
    const transcript = await ignoreFailure(this.#dependencies.transcripts.find(located.page.id, ink));
    if (transcript) {
      const age = isVersionOf(ink, transcript.inkVersion)
        ? ''
        : '; out of date, as the ink has changed since';
      return `[A model's transcript of the handwriting${age}]\n${transcript.text}`;
    }
    const { text, note } = recognisedInk(content, ink);
    return note && `[${note}]\n${text}`;
  }
}

function leastFresh(all: Freshness[]): Freshness {
  const source = (['mirror', 'best-available'] as const).find((kind) =>
    all.some((each) => each.source === kind),
  );
  const [mirroredAt = null] = all.flatMap((each) => each.mirroredAt ?? []).sort();
  return {
    source: source ?? 'onenote',
    mirroredAt,
    note: joinNotes(...new Set(all.map(({ note }) => note))),
  };
}
