import type { Element } from 'domhandler';
import { textContent } from 'domutils';
import { fromSymbolFont } from '../../core/symbol-fonts.ts';
import type { Inline } from '../../page/model.ts';
import { effectOf, withColorMarks, type ColoredPiece } from '../colors.ts';
import { pictureMarker, run } from '../markdown.ts';
import { mathmlOf } from '../office/equations.ts';
import type { Part } from '../office/part.ts';
import { attribute, child, children, descendants, first, nameOf, shownChildren } from '../office/xml.ts';
import { backgroundOf } from './backgrounds.ts';
import { answerOf, linkOf, showsPrompt, valueOf, type Field } from './fields.ts';
import type { RunFormat, Styles } from './styles.ts';

/** What a document holds that its note must mention. */
export type Finding = 'pictures' | 'trackedChanges' | 'hiddenText' | 'embedded';

/** Null is a line break. */
type Piece = Inline | null;

const LAST_CODE_POINT = 0x10_ffff;

const CHARACTERS = new Map([
  ['tab', '\t'],
  ['ptab', '\t'],
  ['noBreakHyphen', '-'],
]);

export const noteLabel = (kind: string, id: string | undefined): string =>
  kind === 'footnote' ? `[^${id}]` : `[^${kind}-${id}]`;

/** Reads what is inside the paragraphs of one part, in their order, since a field can run on through several. */
export class RunReader {
  readonly #part: Part;
  readonly #styles: Styles;
  readonly #findings: Set<Finding>;
  #fields: Field[] = [];
  #paragraphStyle: string | undefined;
  #drawings: Element[] = [];

  constructor(part: Part, styles: Styles, findings: Set<Finding>) {
    this.#part = part;
    this.#styles = styles;
    this.#findings = findings;
  }

  /** `drawings` are the text boxes, charts and SmartArt that are anchored in the paragraph. */
  read(paragraph: Element, style: string | undefined): { pieces: Piece[]; drawings: Element[] } {
    this.#paragraphStyle = style;
    this.#drawings = [];
    const pieces = withColorMarks(this.#inside(paragraph, undefined));
    // A field whose end is missing must not swallow the rest of the document.
    this.#fields = this.#fields.filter(({ hasResult }) => hasResult);
    return { pieces, drawings: this.#drawings };
  }

  #inside(parent: Element | undefined, link: string | undefined): Piece[] {
    return shownChildren(parent).flatMap((element) => this.#piecesOf(element, link));
  }

  #piecesOf(element: Element, link: string | undefined): Piece[] {
    switch (nameOf(element)) {
      case 'r':
        return this.#run(element, link);
      case 'pPr':
        return [];
      case 'del':
      case 'moveFrom':
        this.#findings.add('trackedChanges');
        return [];
      case 'ins':
      case 'moveTo':
        this.#findings.add('trackedChanges');
        return this.#inside(element, link);
      case 'hyperlink': {
        const [address, anchor] = [this.#part.addressNamedBy(element), attribute(element, 'anchor')];
        return this.#inside(element, address && anchor ? `${address}#${anchor}` : address);
      }
      case 'fldSimple': {
        const field = { code: attribute(element, 'instr') ?? '', hasResult: children(element).length > 0 };
        return [run(valueOf(field)), ...this.#inside(element, linkOf(field) ?? link)];
      }
      case 'sdt': {
        const answer = answerOf(element);
        if (answer !== undefined) return [run(answer)];
        const content = this.#inside(child(element, 'sdtContent'), link);
        return showsPrompt(element) ? unanswered(content) : content;
      }
      case 'oMath':
        return [{ kind: 'maths', element: mathmlOf(element) }];
      case 'oMathPara':
        return children(element, 'oMath').flatMap((line) => [...this.#piecesOf(line, link), null]);
      default:
        return this.#inside(element, link);
    }
  }

  #run(source: Element, link: string | undefined): Piece[] {
    const format = this.#styles.formatOf(child(source, 'rPr'), this.#paragraphStyle);
    const effect = format.color && effectOf(format.color, backgroundOf(source, this.#styles));
    return shownChildren(source).flatMap((element): ColoredPiece[] => {
      const ofField = this.#followField(element);
      if (this.#fields.some(({ hasResult }) => !hasResult)) return [];
      // Word hides the mark of a comment in some styles, but shows the comment.
      if (format.hidden && nameOf(element) !== 'commentReference') {
        if (ofField || nameOf(element) === 't') this.#findings.add('hiddenText');
        return [];
      }
      const href = link ?? this.#fields.map(linkOf).find(Boolean);
      const pieces = ofField ? [run(ofField, format.marks, href)] : this.#content(element, format, href);
      const isText = ofField || nameOf(element) === 't';
      return effect && isText ? pieces.map((piece) => piece && { ...piece, effect }) : pieces;
    });
  }

  /** At the end of a field that stores no result, gives what Word shows for it. */
  #followField(element: Element): string | undefined {
    const open = this.#fields.at(-1);
    if (nameOf(element) === 'instrText' && open) open.code += textContent(element);
    const type = nameOf(element) === 'fldChar' && attribute(element, 'fldCharType');
    if (type === 'begin') this.#fields.push({ code: '', form: child(element, 'ffData'), hasResult: false });
    if (type === 'separate' && open && !valueOf({ ...open, hasResult: true })) open.hasResult = true;
    return type === 'end' && open ? valueOf(this.#fields.pop()!) : undefined;
  }

  #content(element: Element, { marks, font }: RunFormat, link: string | undefined): Piece[] {
    const name = nameOf(element);
    switch (name) {
      case 't':
        return [run(fromSymbolFont(font, textContent(element)), marks, link)];
      case 'sym': {
        const character = String.fromCharCode(Number.parseInt(attribute(element, 'char') ?? 'FFFD', 16));
        return [run(fromSymbolFont(attribute(element, 'font') ?? font, character), marks, link)];
      }
      // An emoji.
      case 'symEx': {
        const code = Number.parseInt(attribute(element, 'char') ?? '', 16);
        return [
          run(code >= 0 && code <= LAST_CODE_POINT ? String.fromCodePoint(code) : '\uFFFD', marks, link),
        ];
      }
      case 'br':
      case 'cr':
        return [null];
      case 'footnoteReference':
      case 'endnoteReference':
      case 'commentReference':
        return [run(noteLabel(name.replace('Reference', ''), attribute(element, 'id')))];
      case 'ruby':
        return this.#inside(child(element, 'rubyBase'), link);
      case 'drawing':
      case 'pict':
        return this.#drawing(element, link);
      case 'object':
      case 'contentPart':
        this.#findings.add('embedded');
        return [run(name === 'object' ? '[Embedded object]' : '[Handwriting]')];
      default:
        return CHARACTERS.has(name) ? [run(CHARACTERS.get(name)!, marks, link)] : [];
    }
  }

  #drawing(drawing: Element, link: string | undefined): Piece[] {
    const boxes = descendants(drawing, 'txbxContent');
    const frames = descendants(drawing, 'graphicData').filter(
      (frame) => child(frame, 'chart') ?? child(frame, 'relIds'),
    );
    this.#drawings.push(...boxes, ...frames);
    if (first(drawing, 'contentPart')) this.#findings.add('embedded');
    // WordArt, and so a watermark such as DRAFT, has its words in an attribute.
    const wordArt = descendants(drawing, 'textpath').flatMap(({ attribs }) => attribs.string ?? []);
    if (wordArt.length > 0) return [run(` ${wordArt.join(' ')} `)];
    if (!first(drawing, 'blip') && !first(drawing, 'imagedata')) return [];
    this.#findings.add('pictures');
    const { descr, title, alt } = (first(drawing, 'docPr') ?? first(drawing, 'shape'))?.attribs ?? {};
    return [run(pictureMarker(descr || title || alt), [], link)];
  }
}

export const unanswered = (prompt: Piece[]): Piece[] => [run('[not filled in: '), ...prompt, run(']')];
