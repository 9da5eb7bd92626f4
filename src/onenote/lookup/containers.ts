import { Failure } from '../../core/failure.ts';
import type { Child, Container, ContainerOf, ContainerType, Directory } from '../../graph/directory.ts';
import { matchName, type MatchedBy } from '../names.ts';

export const KIND: Record<ContainerType, string> = {
  notebook: 'notebook',
  sectionGroup: 'section group',
  section: 'section',
};

export const kindsOf = (types: readonly ContainerType[]): string =>
  types.map((type) => KIND[type]).join(' or ');

export function isOneOf<Type extends ContainerType>(
  container: Container,
  types: readonly Type[],
): container is ContainerOf<Type> {
  return types.some((type) => type === container.type);
}

export interface Match<T> {
  match: T;
  matchedBy: MatchedBy;
}

/** The one of `candidates` that `name` means. Several are told apart by path and id. */
export function pick<T extends Container>(
  directory: Directory,
  name: string,
  candidates: T[],
  kind: string,
  parent?: Container,
): Match<T> {
  return matchName(name, candidates, {
    kind,
    within: parent && `"${directory.pathOf(parent)}"`,
    nameOf: (candidate) => candidate.displayName,
    labelOf: (candidate) => `"${directory.pathOf(candidate)}" (${candidate.id})`,
  });
}

export function childNamed<Type extends ContainerType>(
  directory: Directory,
  parent: Container,
  name: string,
  types: readonly Type[],
): ContainerOf<Type> {
  const childTypes = types.filter((type) => type !== 'notebook');
  const candidates = directory
    .childrenOf(parent)
    .flatMap((child) => (isOneOf(child, childTypes) ? [child] : []));
  if (childTypes.length > 0) return pick(directory, name, candidates, kindsOf(childTypes), parent).match;
  throw new Failure(
    'bad_input',
    'That path leads into a notebook, but a notebook is needed.',
    'Give only its name.',
  );
}

/** Follows the names after a notebook's down to a section. What is left over is a title, which may itself hold `/`. */
export function sectionOnPath(
  directory: Directory,
  parent: Container,
  names: string[],
): { section: ContainerOf<'section'>; title: string } {
  const [name = '', ...rest] = names;
  const children = directory.childrenOf(parent);
  const groupNames = new Set(
    children.filter(({ type }) => type === 'sectionGroup').map(({ displayName }) => displayName),
  );
  // A group needs a section and a title after it, and then goes before a section of the same name.
  const fits = (child: Child): boolean =>
    rest.length < 2
      ? child.type === 'section'
      : child.type === 'sectionGroup' || !groupNames.has(child.displayName);
  const { match } = pick(
    directory,
    name,
    children.filter(fits),
    rest.length < 2 ? 'section' : 'section or group',
    parent,
  );
  return match.type === 'section'
    ? { section: match, title: rest.join('/') }
    : sectionOnPath(directory, match, rest);
}

const LOOSENESS: MatchedBy[] = ['exact', 'without-prefix', 'substring'];

/** The loosest rung that any of the names needed. */
export const loosest = (matches: Match<unknown>[]): MatchedBy =>
  LOOSENESS.findLast((rung) => matches.some(({ matchedBy }) => matchedBy === rung)) ?? 'exact';
