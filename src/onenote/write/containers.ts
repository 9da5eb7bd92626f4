import { Failure } from '../../core/failure.ts';
import { checkContainerName } from '../../graph/onenote/container-names.ts';
import type { Place } from '../../graph/onenote/rows.ts';
import {
  Directory,
  unreadTree,
  type Container,
  type ContainerOf,
  type ContainerType,
} from '../../model/directory.ts';
import type { Root } from '../../model/model.ts';
import { untrackedWrite } from '../../mirror/index.ts';
import type { Recorded } from '../history/history.ts';
import { KIND } from '../lookup/containers.ts';
import { lookUpNow } from '../lookup/lookup.ts';
import { foldCase } from '../../model/names.ts';
import { sendOnce } from './once.ts';
import type { WriteDependencies } from './dependencies.ts';

type Parent = ContainerOf<'notebook' | 'sectionGroup'>;

/** A container that is yet to be made. `id` is that of what will hold it. */
interface Wanted {
  id: string;
  root: Root;
  type: ContainerType;
  name: string;
  parent: Parent | undefined;
  /** As it is just before the write. */
  directory: Directory;
}

export interface NewContainer extends Recorded {
  type: ContainerType;
  id: string;
  displayName: string;
  path: string;
}

/** Creates notebooks, section groups and sections. Names are unique among siblings, which is how ours is known. */
export class Containers {
  readonly #dependencies: WriteDependencies;

  constructor(dependencies: WriteDependencies) {
    this.#dependencies = dependencies;
  }

  create(type: ContainerType, name: string, parent: string | undefined, root?: Root): Promise<NewContainer> {
    return this.#dependencies.locks.take(
      () => this.#find(type, checkContainerName(type, name), parent, root),
      (wanted) => this.#create(wanted),
    );
  }

  async #find(
    type: ContainerType,
    name: string,
    reference: string | undefined,
    root?: Root,
  ): Promise<Wanted> {
    if (type === 'notebook' && reference !== undefined)
      throw new Failure('bad_input', 'A notebook cannot lie inside anything.', 'Leave parentId out.');
    if (type !== 'notebook' && reference === undefined)
      throw new Failure(
        'bad_input',
        `A ${KIND[type]} needs a parentId.`,
        'Give a notebook or a section group.',
      );
    const context = await this.#dependencies.sources.open();
    if (reference === undefined) {
      const id = root ?? 'me';
      return {
        id,
        root: id,
        type,
        name,
        parent: undefined,
        directory: await context.trees.of(id, 'current'),
      };
    }
    const found = await lookUpNow(context, root, (lookup) =>
      lookup.container(reference, ['notebook', 'sectionGroup']),
    );
    const parent = found.container;
    const branch = [...found.directory.lineageOf(parent).map(({ displayName }) => displayName), name];
    const directory = await context.trees.inside(found.directory.notebookOf(parent), 'current', branch);
    return { id: parent.id, root: parent.root, type, name, parent, directory };
  }

  async #create(wanted: Wanted): Promise<NewContainer> {
    const { type, parent, directory } = wanted;
    const taken = namesake(wanted, directory);
    if (taken) {
      throw new Failure(
        'conflict',
        `The ${KIND[type]} "${directory.pathOf(taken)}" exists already, with the id ${taken.id}.`,
        'Use it, or choose another name.',
      );
    }
    const created = await sendOnce<Container>(this.#dependencies, {
      pending: untrackedWrite,
      recording: undefined,
      spacingKey: wanted.id,
      send: () => this.#send(wanted),
      check: async () => {
        const landed = namesake(wanted, await this.#readAgain(wanted));
        return landed ? { landed } : 'absent';
      },
      howToCheck: () =>
        `In a minute, look for it with ${parent ? 'list_sections' : 'list_notebooks'}. Repeating the call is safe too: OneNote refuses a second one of the same name.`,
    });
    await this.#dependencies.mirror?.noteCreated(created);
    const { id, root, displayName } = created;
    const parentPath = parent ? directory.pathOf(parent) : null;
    const recorded = await this.#dependencies.history.record({
      kind: 'created',
      root,
      pageId: null,
      sectionId: type === 'section' ? id : null,
      notebookId: created.type === 'notebook' ? id : created.notebookId,
      path: parentPath,
      title: displayName,
      note: `It is a ${KIND[type]}.`,
    });
    return {
      type,
      id,
      displayName,
      path: parent ? `${parentPath}/${displayName}` : displayName,
      ...recorded,
    };
  }

  async #send({ root, type, name, parent }: Wanted): Promise<Container> {
    const { writer } = this.#dependencies;
    if (!parent || type === 'notebook')
      return { ...(await writer.createNotebook(root, name)), type: 'notebook' };
    const child = {
      ...(await writer.createChild(parent, type, name)),
      ...placeUnder(parent),
      createdDateTime: null,
      lastModifiedDateTime: null,
    };
    return type === 'section'
      ? { ...child, type, isDefault: false, webUrl: null, linkGuid: null }
      : { ...child, type };
  }

  /** By plain lists, which also serve while `$expand` fails, and for a notebook that is in no tree. */
  async #readAgain({ root, parent }: Wanted): Promise<Directory> {
    const { reader } = this.#dependencies;
    return new Directory([
      parent ? await reader.level(placeUnder(parent)) : unreadTree(await reader.notebooks(root)),
    ]);
  }
}

function namesake({ root, type, name, parent }: Wanted, directory: Directory): Container | undefined {
  const siblings: Container[] = parent ? directory.childrenOf(parent) : directory.notebooks;
  return siblings.find(
    (sibling) =>
      sibling.root === root && sibling.type === type && foldCase(sibling.displayName) === foldCase(name),
  );
}

const placeUnder = (parent: Parent): Place =>
  parent.type === 'notebook'
    ? { root: parent.root, notebookId: parent.id, parentGroupId: null }
    : { root: parent.root, notebookId: parent.notebookId, parentGroupId: parent.id };
