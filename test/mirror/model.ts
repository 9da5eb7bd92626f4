import assert from 'node:assert/strict';
import { MINUTE, SECOND } from '../../src/core/clock.ts';
import { filePageKey } from '../../src/model/file-reading.ts';
import { notebookOf, type Section } from '../../src/simulator/onenote/tree.ts';
import { todoLineOf, type listTodos, type Fixture } from './fixture.ts';

/** The longest lag that a scenario sets, and the quarter of an hour after which a listing is repeated. */
const UNTIL_LAG_IS_CAUGHT = 26 * MINUTE;

/** Judges answers by the account's history. The server is excused only for what Graph gave it no sign of. */
export class Model {
  /** Null is every notebook of the user's own. */
  notebookIds: string[] | null = null;
  /** Answers that claimed `onenote`, and so were judged. */
  judged = 0;
  readonly #fixture: Fixture;
  readonly #hold: number;
  readonly #history: { until: number; lines: Map<string, string> }[] = [];
  readonly #sectionOfPage = new Map<string, Section>();
  readonly #graphIds = new Map<string, string>();
  readonly #laggingUntil = new Map<Section, number>();
  readonly #silentlyEdited = new Set<string>();
  readonly #onceListedEmpty = new Set<Section>();

  constructor(fixture: Fixture, holdSeconds: number) {
    this.#fixture = fixture;
    this.#hold = holdSeconds * SECOND;
    this.record();
  }

  /** Call it after every change to the account. */
  record() {
    const { account, clock } = this.#fixture;
    const pages = account.pages();
    for (const { id, parent, linkGuid } of pages) {
      this.#sectionOfPage.set(id, parent);
      this.#graphIds.set(filePageKey(linkGuid, parent.id), id);
    }
    const last = this.#history.at(-1);
    if (last) last.until = clock.now();
    const readable = pages.filter(({ parent }) => !parent.encrypted);
    this.#history.push({
      until: Infinity,
      lines: new Map(readable.map((page) => [page.id, todoLineOf(page)])),
    });
  }

  get sawEmptyListing() {
    return this.#onceListedEmpty.size > 0;
  }

  lags(section: Section) {
    this.#laggingUntil.set(section, this.#fixture.clock.now() + UNTIL_LAG_IS_CAUGHT);
  }

  editedInSilence(pageId: string) {
    this.#silentlyEdited.add(pageId);
  }

  listsAsEmpty(section: Section) {
    this.#onceListedEmpty.add(section);
  }

  /** In an `onenote` answer, each page must be as it was at some time since the hold before `askedAt`. */
  judge(answer: Awaited<ReturnType<typeof listTodos>>, askedAt: number) {
    const lines = this.#byGraphId(answer.lines);
    if (answer.source !== 'onenote') return;
    this.judged++;
    // A walk is live but partial. In the mirror's own answers only unselected notebooks may be lacking.
    const admitsGaps =
      !answer.coverage.complete && !/not in the mirror went|selected notebook/.test(answer.note);
    for (const [id, section] of this.#sectionOfPage) {
      const line: string | undefined = lines[id];
      const isSelected = this.notebookIds?.includes(notebookOf(section).id) ?? true;
      const mayBeMissing = !isSelected || this.#onceListedEmpty.has(section) || admitsGaps;
      if (line === undefined && mayBeMissing) continue;
      if (line !== undefined && this.#silentlyEdited.has(id) && answer.coverage.pagesUnconfirmed > 0)
        continue;
      this.#assertOnceTrue(id, askedAt, (truth) => truth === line, line);
    }
  }

  /** The same for one page's content, which no unconfirmed copy may stand in for. */
  judgeContent(id: string, { source, content }: { source: string; content: string }, askedAt: number) {
    if (source !== 'onenote') return;
    const text = /\[ \] (\w+)/.exec(content)?.[1];
    this.#assertOnceTrue(id, askedAt, (truth) => truth?.endsWith(`: ${text}`) ?? false, text);
  }

  /** Each id must be one that a page has had, or our key for it, and no page may come under both. */
  #byGraphId(lines: Record<string, string>) {
    const rows = Object.entries(lines).map(([id, line]) => [this.#graphIds.get(id) ?? id, line] as const);
    for (const [id, line] of rows)
      assert.ok(this.#sectionOfPage.has(id), `No page has had the id of ${line}.`);
    assert.equal(
      new Map(rows).size,
      rows.length,
      `A page is shown twice among ${Object.values(lines).join()}.`,
    );
    return Object.fromEntries(rows);
  }

  #assertOnceTrue(id: string, askedAt: number, agrees: (truth?: string) => boolean, said?: string) {
    const since = askedAt - this.#hold;
    if ((this.#laggingUntil.get(this.#sectionOfPage.get(id)!) ?? 0) >= since) return;
    const truths = this.#history.filter(({ until }) => until >= since).map(({ lines }) => lines.get(id));
    assert.ok(
      truths.some(agrees),
      `It said ${said} of a page that was ${[...new Set(truths)].map(String).join(', then ')}.`,
    );
  }
}
