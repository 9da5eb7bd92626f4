import { LRUCache } from 'lru-cache';
import { MINUTE } from '../../core/clock.ts';
import { Failure } from '../../core/failure.ts';
import type { Root } from '../../model/model.ts';
import { lookUp } from '../lookup/lookup.ts';
import type { Glance } from '../sources/glance.ts';
import type { Sources, Visit } from '../sources/sources.ts';
import type { Found } from '../sources/trees.ts';
import type { SearchScope } from './search-scope.ts';
import { mirroredCorpus } from './mirrored.ts';
import { LiveScan, type Route, type WalkTools } from './live-scan.ts';

/** How long a walk is kept for the cursors that continue its answer. */
const WALK_KEPT = 10 * MINUTE;

export interface Scope {
  root?: Root | undefined;
  notebook?: string | undefined;
  section?: string | undefined;
  since?: number | undefined;
}

export type Question = Scope & Pick<Route, 'depth' | 'readsPages' | 'isEnough'> & { continues: boolean };

/** Chooses what answers a question across the account: the mirror where it holds anything, else a walk. */
export class ScopeResolver {
  readonly #sources: Sources;
  readonly #tools: WalkTools;
  readonly #walked = new LRUCache<string, { corpus: SearchScope; at: number }>({ max: 4 });

  constructor(sources: Sources, tools: WalkTools) {
    this.#sources = sources;
    this.#tools = tools;
  }

  /** `answer` must not wait, so that it sees the index and the pages as of one moment. */
  async ask<T>(question: Question, answer: (corpus: SearchScope) => T): Promise<T> {
    const { continues, isEnough, ...asked } = question;
    const key = JSON.stringify(asked);
    const kept = continues && !isEnough ? this.#walked.get(key) : undefined;
    if (kept && this.#tools.clock.now() - kept.at < WALK_KEPT) return answer(kept.corpus);

    const visit = await this.#sources.visit();
    const { glance } = visit;
    const found = await scopeOf(visit, question);
    if (glance && holdsAny(glance, question.root, found)) {
      this.#walked.delete(key);
      await glance.refresh();
      return glance.keeper.replica.repairing(async () => {
        const scope = found && glance.survey.directory.get(found.container.id);
        if (found && !scope)
          throw new Failure(
            'not_found',
            'That notebook or section is no longer in OneNote.',
            'List them again.',
          );
        return answer(mirroredCorpus(glance, scope ?? question.root, question.depth));
      });
    }

    const corpus = await new LiveScan(visit, await routeOf(visit, question, found), this.#tools).corpus();
    this.#walked.set(key, { corpus, at: this.#tools.clock.now() });
    return answer(corpus);
  }
}

function scopeOf(visit: Visit, { root, notebook, section }: Scope): Promise<Found | undefined> {
  return lookUp(visit, root, async (lookup) => {
    const outer = notebook ? await lookup.container(notebook, ['notebook', 'sectionGroup']) : undefined;
    if (!section) return outer;
    return outer ? lookup.sectionIn(outer, section) : lookup.container(section, ['section']);
  });
}

function holdsAny({ survey }: Glance, root: Root | undefined, found: Found | undefined): boolean {
  const sections = found?.directory.sectionsIn(found.container) ?? survey.directory.sections;
  return sections.some(
    (section) => (!root || section.root === root) && survey.sections.get(section.id)?.manifest.listing,
  );
}

async function routeOf(visit: Visit, question: Question, found: Found | undefined): Promise<Route> {
  const root = found?.container.root ?? question.root ?? 'me';
  const notebook = found?.directory.notebookOf(found.container);
  const directory = await (notebook
    ? visit.trees.inside(notebook, 'current')
    : visit.trees.of(root, 'current'));
  const notebooks = notebook ? [notebook] : directory.notebooks.filter((each) => each.root === root);
  const isSelected = notebooks.some((each) => visit.glance?.survey.selects(each));
  return {
    ...question,
    directory,
    root,
    scope: found && (directory.get(found.container.id) ?? found.container),
    since: question.since ?? 0,
    reason:
      visit.withoutMirror ??
      (isSelected
        ? 'The mirror does not hold this yet.'
        : 'This is outside the mirror; configure_mirror adds it.'),
  };
}
