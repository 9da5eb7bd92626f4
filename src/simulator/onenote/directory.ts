import type { AccountKind } from './ids.ts';
import { teamRoot, userRoot } from './links.ts';
import {
  groupsUnder,
  pathOf,
  sectionsUnder,
  type Item,
  type Notebook,
  type Page,
  type Parent,
  type Root,
  type Section,
  type SectionGroup,
} from './tree.ts';

/** A path such as `Work/Meetings/Kickoff` or `site:Design/Handbook`, a Graph id, or the thing itself. */
export type Ref<T extends Item> = string | T;

/** A SharePoint site, such as `/sites/Footbridge`. It has the same id in OneNote, where it is `site:Footbridge`. */
export interface KnownSite {
  id: string;
  path: string;
}

/** The looking-up half of an account. What it returns is live, and a lookup that finds nothing throws. */
export class Directory {
  /** The user's own comes first. */
  readonly roots: [Root, ...Root[]];
  protected readonly items = new Map<string, Item>();

  constructor(kind: AccountKind, sites: KnownSite[]) {
    this.roots = [userRoot(kind)];
    for (const { id, path } of sites) {
      this.roots.push({ ...teamRoot(`site:${path.replace('/sites/', '')}`), id });
    }
  }

  /** A site or group, made on first mention: `root('site:Design').id` is a `siteId`. */
  root(label: string): Root {
    const known = this.roots.find((root) => root.label === label);
    if (known) return known;
    const root = teamRoot(label);
    this.roots.push(root);
    return root;
  }

  /** Undefined once the item is deleted, or has moved and taken another id. */
  byId(id: string): Item | undefined {
    return this.items.get(id);
  }

  notebook(ref: Ref<Notebook>): Notebook {
    return this.#find(ref, () => this.notebooks());
  }

  sectionGroup(ref: Ref<SectionGroup>): SectionGroup {
    return this.#find(ref, () => this.sectionGroups());
  }

  section(ref: Ref<Section>): Section {
    return this.#find(ref, () => this.sections());
  }

  page(ref: Ref<Page>): Page {
    return this.#find(ref, () => this.pages());
  }

  /** This and the other plurals cover every root and depth. */
  notebooks(): Notebook[] {
    return this.roots.flatMap((root) => root.notebooks);
  }

  sectionGroups(): SectionGroup[] {
    return this.notebooks().flatMap(groupsUnder);
  }

  sections(): Section[] {
    return this.notebooks().flatMap(sectionsUnder);
  }

  pages(): Page[] {
    return this.sections().flatMap((section) => section.pages);
  }

  parent(ref: Ref<Parent>): Parent {
    return this.#find(ref, () => [...this.notebooks(), ...this.sectionGroups()]);
  }

  #find<T extends Item>(ref: Ref<T>, candidates: () => T[]): T {
    if (typeof ref !== 'string') return ref;
    const [found, other] = candidates().filter(
      (item) =>
        item.id === ref || (ref.endsWith('title' in item ? item.title : item.name) && pathOf(item) === ref),
    );
    if (!found || other)
      throw new Error(`The simulated account has ${other ? 'several' : 'nothing'} at ${ref}.`);
    return found;
  }
}
