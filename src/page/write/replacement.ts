import { isTag, Text, type Element } from 'domhandler';
import { Failure } from '../../core/failure.ts';
import { LETTERS } from '../list-markers.ts';
import { toMarkdown } from '../markdown.ts';
import type { Tag } from '../model.ts';
import { SOFT_BREAK } from '../paragraph.ts';
import { doneState, tagLabel, tagsOn } from '../tags.ts';
import { typedLines } from '../text.ts';
import { isDisplayMaths } from '../typed-maths.ts';
import type { Editor } from './changes.ts';
import { itemLedBy } from './elements.ts';
import { endsBlock, fold, startsBlock, type Match } from './find.ts';
import { toInputInlines } from './input-html.ts';
import { isLetteredLike, withNumbers } from './lettered-lists.ts';
import { formulasIn } from './maths-input.ts';
import { spliceFor, type Splice } from './splice.ts';
import { tagsNamed, TRAILING_LABEL } from './tags-input.ts';
import { copiedWords, textOf, wordsIn } from './words.ts';

const BLOCK_MARKER = /^(?:#{1,6} |> |(?:[-*+]|\d+[.)]) (?:\[[ xX]\] )?|\[[ xX]\] |```|\|(?=.*\n))/;
const NEXT_BLOCK = /\n\s*\n|\n(?= *(?:#{1,6} |> |[-*+] |\d+[.)] |```))/;
const NEXT_BLOCK_OR_LETTER = new RegExp(`${NEXT_BLOCK.source}|\\n(?= *${LETTERS}\\. )`);

const markerKind = (text: string) =>
  BLOCK_MARKER.exec(text)?.[0]
    .replace(/^(?:[-*+]|\d+[.)]) /, '- ')
    .replace(/^\[/, '- [')
    .toLowerCase();

export interface Replacement {
  /** Without one, the block goes. */
  splice?: Splice;
  /** Markdown for after the block. */
  following?: string;
  /** The block's tags, if they change. */
  tags?: Tag[];
}

/** What it means to put the Markdown `given` in the place of `match`, which `find` led to. */
export function replacementOf(
  { find, given }: { find: string; given: string },
  match: Match,
  holder: Element,
  { markdown, media }: Editor,
): Replacement {
  const { paragraph, found } = match;
  const isWhole = startsBlock(match) && endsBlock(match);
  if (isWhole && !given.trim()) return {};

  const typed = wordsIn([new Text(found)]);
  const isLiteral = found.trim() === find.trim();
  const literally = (code: string) => ({
    splice: spliceFor(match, typed, [new Text(code.replace(/\r?\n/g, SOFT_BREAK))]),
  });
  if (paragraph.role === 'code') return literally(given.replace(/^```.*\n([^]*)\n```\s*$/, '$1'));
  if (isLiteral && isInCodeSpan(match) && !given.includes('`')) return literally(given);

  if (isLiteral && isInFormula(match)) return literally(given);

  const copied = copiedWords(find, markdown);
  let source = isLiteral && textOf(copied) !== found.trim() ? withWordsEscaped(given, found) : given;
  const item = itemLedBy(holder);
  if (item && startsBlock(match)) {
    source = source.trimStart();
    const repeatsLetter = isLetteredLike(source, item) && !isLetteredLike(match.text.trim(), item);
    if (repeatsLetter) source = withNumbers(source);
  }
  const marker = startsBlock(match) && !BLOCK_MARKER.test(match.text.trim()) ? markerKind(source) : undefined;
  if (marker && marker === (markerKind(toMarkdown([paragraph])) ?? (item && '- '))) {
    source = source.replace(BLOCK_MARKER, '');
  } else if (marker && isWhole && !/^\d.*$/.test(source)) {
    if (!item && paragraph.tags.length === 0) return { following: source };
    throw new Failure(
      'bad_input',
      'Nothing was changed: the replacement would turn a list item or a tagged paragraph into another kind of block.',
      'Give only its new words. To tick it use set_todo; to change its kind, insert the new block and remove this one.',
    );
  }

  const nextBlock = endsBlock(match) ? (item ? NEXT_BLOCK_OR_LETTER : NEXT_BLOCK).exec(source) : null;
  let words = source.slice(0, nextBlock?.index).replace(/\r?\n$|\r$/, '');
  const label = tagLabel(paragraph.tags);
  const repeatsLabel = label !== '' && words.endsWith(label);
  if (repeatsLabel) words = words.slice(0, -label.length);
  const following = nextBlock ? source.slice(nextBlock.index + nextBlock[0].length).trimEnd() : undefined;
  const nodes = toInputInlines(markdown.renderInline(words, { notes: media.notes }), media);
  const named = isLiteral || repeatsLabel ? undefined : TRAILING_LABEL.exec(find.trim())?.[1];
  const tags = retagged(paragraph.tags, named ? tagsNamed(named) : [], nodes.filter(isTag).flatMap(tagsOn));
  return { splice: spliceFor(match, isLiteral ? typed : copied, nodes), following, tags };
}

/** As with styles, a tag that `find` names stays only if the replacement names it too. Undefined if none changes. */
function retagged(own: Tag[], named: Tag[], given: Tag[]): Tag[] | undefined {
  const has = (tags: Tag[], { name }: Tag) => tags.some((tag) => tag.name === name);
  const kept = own.filter((tag) => !has(named, tag) || has(given, tag));
  const added = given
    .filter((tag) => !has(own, tag))
    .map((tag) => (tag.done === false && doneState(own) ? { ...tag, done: true } : tag));
  return kept.length < own.length || added.length > 0 ? [...kept, ...added] : undefined;
}

const isInFormula = ({ text, start, end, paragraph }: Match): boolean =>
  formulasIn(text).some((formula) => formula.start < start && end < formula.end) ||
  (isDisplayMaths(typedLines(paragraph)) && end < text.trimEnd().length);

function isInCodeSpan({ paragraph, found }: Match): boolean {
  return paragraph.lines
    .flat()
    .some((run) => run.kind === 'text' && run.marks.includes('code') && fold(run.text).includes(fold(found)));
}

/** Where the page itself says `__init__`, a replacement that repeats it does not mean bold. */
function withWordsEscaped(source: string, typed: string): string {
  const words = new Set(typed.split(/\s+/));
  const formulas = formulasIn(source);
  return source.replace(/\S+/g, (word, at: number) => {
    const isMaths = formulas.some(({ start, end }) => start < at + word.length && at < end);
    return words.has(word) && !isMaths ? word.replace(/[*_~`\\<&[\]]/g, '\\$&') : word;
  });
}
