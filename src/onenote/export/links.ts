import { foldCase } from '../../model/names.ts';
import { titleOf } from '../../model/places.ts';
import { pageLinkOf } from '../../page/digest.ts';
import { leadsTo } from '../query/backlinks.ts';
import { relativeLink } from './file-names.ts';
import type { PlannedNote } from './layout.ts';
import type { NoteRecord } from './manifest.ts';

/** OneNote links to a file by its Windows path, which Markdown would take for a relative link. */
const asUrl = (address: string): string =>
  /^(?:\\\\|[a-z]:\\)/i.test(address)
    ? (URL.parse(`file:${address.replace(/[%#?]/g, encodeURIComponent)}`)?.href ?? address)
    : address;

/** Turns OneNote's links to pages into relative links to their notes. */
export class Links {
  readonly #byGuid: Map<string | null, PlannedNote[]>;
  readonly #byTitle: Map<string, PlannedNote[]>;
  readonly #earlier: Map<string, string>;

  /** `earlier` are the notes that other runs wrote, of notebooks that this one may leave out. */
  constructor(planned: PlannedNote[], earlier: NoteRecord[]) {
    this.#byGuid = Map.groupBy(planned, ({ located }) => located.page.linkGuid);
    this.#byTitle = Map.groupBy(planned, ({ located }) => foldCase(titleOf(located.page)));
    this.#earlier = new Map(earlier.map(({ page, path }) => [page, path]));
  }

  /** An address that does not lead to an exported page keeps its target. */
  resolve(address: string, from: PlannedNote): string {
    const path = this.#pathOf(address, from);
    return path ? relativeLink(from.path, path) : asUrl(address);
  }

  #pathOf(address: string, { located: source }: PlannedNote): string | undefined {
    const [link] = pageLinkOf(address);
    if (!link) return undefined;
    const { pageGuid, pageTitle, sectionGuid } = link;
    if (pageGuid) {
      // A copied section keeps its pages' GUIDs, so the nearest is meant.
      const alike = this.#byGuid.get(pageGuid) ?? [];
      const nearest =
        alike.find(({ located }) => sectionGuid && located.section.linkGuid === sectionGuid) ??
        alike.find(({ located }) => located.section.id === source.section.id) ??
        alike.find(({ located }) => located.section.notebookId === source.section.notebookId) ??
        alike[0];
      const path = nearest?.path ?? this.#earlier.get(pageGuid);
      if (path) return path;
    }
    const titled = this.#byTitle
      .get(foldCase(pageTitle ?? ''))
      ?.filter(({ located }) => leadsTo(link, { ...located, isGuidKnown: () => false }, () => source));
    return titled?.length === 1 ? titled[0]!.path : undefined;
  }
}
