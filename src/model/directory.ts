import type { Notebook, Section, SectionGroup, Tree } from './model.ts';

export type Container =
  | ({ type: 'notebook' } & Notebook)
  | ({ type: 'sectionGroup' } & SectionGroup)
  | ({ type: 'section' } & Section);
export type ContainerType = Container['type'];
export type ContainerOf<Type extends ContainerType> = Extract<Container, { type: Type }>;
export type Child = ContainerOf<'sectionGroup' | 'section'>;

/** What an answer says when it comes from a container that `isPartial`. */
export const ABOUT_PARTIAL_TREE = 'Some section groups could not be read, so sections may be missing.';

const parentIdOf = (child: Child): string => child.parentGroupId ?? child.notebookId;

/** What a plain list of notebooks shows: nothing of what lies in them. */
export const unreadTree = (notebooks: Notebook[]): Tree => ({
  notebooks,
  groups: [],
  sections: [],
  unreadIds: notebooks.map(({ id }) => id),
});

/** Trees made navigable: by id, downwards and upwards. */
export class Directory {
  readonly notebooks: ContainerOf<'notebook'>[];
  readonly groups: ContainerOf<'sectionGroup'>[];
  readonly sections: ContainerOf<'section'>[];
  readonly #byId: Map<string, Container>;
  readonly #children: Map<string, Child[]>;
  readonly #unreadIds: Set<string>;
  readonly #aboveUnreadIds: Set<string>;

  constructor(trees: Tree[]) {
    this.notebooks = trees.flatMap((tree) => tree.notebooks).map((item) => ({ ...item, type: 'notebook' }));
    this.groups = trees.flatMap((tree) => tree.groups).map((item) => ({ ...item, type: 'sectionGroup' }));
    this.sections = trees.flatMap((tree) => tree.sections).map((item) => ({ ...item, type: 'section' }));
    const children = [...this.sections, ...this.groups];
    this.#byId = new Map([...this.notebooks, ...children].map((container) => [container.id, container]));
    this.#children = Map.groupBy(children, parentIdOf);
    this.#unreadIds = new Set(trees.flatMap((tree) => tree.unreadIds));
    const unread = [...this.#unreadIds].flatMap((id) => this.get(id) ?? []);
    this.#aboveUnreadIds = new Set(unread.flatMap((each) => this.lineageOf(each)).map(({ id }) => id));
  }

  get(id: string): Container | undefined {
    return this.#byId.get(id);
  }

  childrenOf(parent: Container): Child[] {
    return this.#children.get(parent.id) ?? [];
  }

  descendantsOf(parent: Container): Child[] {
    return this.childrenOf(parent).flatMap((child) => [child, ...this.descendantsOf(child)]);
  }

  sectionsIn(container: Container): ContainerOf<'section'>[] {
    return [container, ...this.descendantsOf(container)].filter((item) => item.type === 'section');
  }

  /** From the notebook down to `container` itself, as far as it is known. */
  lineageOf(container: Container): Container[] {
    const parent = container.type === 'notebook' ? undefined : this.get(parentIdOf(container));
    return parent ? [...this.lineageOf(parent), container] : [container];
  }

  notebookOf(container: Container): ContainerOf<'notebook'> {
    return this.lineageOf(container)[0] as ContainerOf<'notebook'>;
  }

  pathOf(container: Container): string {
    return this.lineageOf(container)
      .map(({ displayName }) => displayName)
      .join('/');
  }

  isUnread(id: string): boolean {
    return this.#unreadIds.has(id);
  }

  /** Whether a container above, at or below this one could not be read, so that more may exist than is known. */
  isPartial(container: Container): boolean {
    if (this.#unreadIds.size === 0) return false;
    return (
      this.#aboveUnreadIds.has(container.id) || this.lineageOf(container).some(({ id }) => this.isUnread(id))
    );
  }
}
