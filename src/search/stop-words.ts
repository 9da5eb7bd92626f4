import type { Term } from './query.ts';
import { wordsOf } from './words.ts';

// One list serves every language, so it leaves out what is a noun or a name in another: "die", "war", "son", "hat".
// It keeps accents, because "fur" is not "für".
const STOP_WORDS = new Set(
  `
    a about after again all also am an and any anything are as at be because been before being between both but by can
    could d did didn do does doesn doing don during each for from had has have having he her here hers him his how i if
    in into is isn it its just ll m many me might more most much must my no nor not of on once only or other our ours
    over re s shall she should so some something such t than that the their theirs them then there these they this those
    through to too toward towards under until us ve very was wasn we were what when where whether which while who whom
    whose why will with would you your yours

    aber als auf aus bei das dass dem der des ein eine einem einen einer eines für haben ich im ist nach nicht oder
    sich sie sind über um und vom von wann warum welche welchem welchen welcher welches wer werden wie wir wird wo
    wurde wurden zu zum zur
    à au aux avec ce cette dans de du elle en est et il je la le les nous ou où par pourquoi quand que quel quelle
    quelles quels qui quoi sont sur un une vous
    al cómo cuál cuáles cuándo cuántas cuántos del dónde el es fue las lo los para por qué quién se sobre su sus una y
    che da della di em gli na não onde os qual quale quando quem um uma
    dat een het hoe naar niet op voor waar wanneer wat welke zijn
    в во где для и из к как какая какие каким какого какое какой когда кто ли на не о от по почему с сколько у что это
    але від де до з коли хто чи що як яка який які і
    czy dla gdzie jak jaka jaki jakie kiedy kto która które który się w że
    att av är det för hur hva hvad hvem hvilken hvor hvordan när når och og på til vad vem vilka vilken
    când cât câte câți ce cu cum din este fost în o pe pentru să și unde
    bir bu hangi hangisi için ile kaç kimdir mı nasıl ne neden nedir nerede neydi
    bao các cho có của đã đâu để được gì khi là một nào nhiêu những trong và với
    adalah apa bagaimana berapa dari dengan itu kapan siapa untuk
    από για δεν ένα ένας η ήταν είναι και με μια να ο οι ποια ποιες ποιο ποιοι ποιος πόσα πόσες πόσοι πότε που πού πώς σε
    στη στην στο στον τα τη την της τι τις το τον του τους των
    أن أي أين إلى التي الذي على عن في كان كانت كم كيف لماذا ما ماذا متى مع من هذا هذه هل هو هي
    איך איפה את הוא היא זה למה מה מי מתי עם על של
    और कब कहाँ कहां का कि कितना कितनी कितने किस किसने की के कैसे को कौन क्या क्यों था थी थे ने पर में यह से है हैं
    การ กี่ ของ คือ ใคร ใด ได้ ที่ ที่ไหน ใน เป็น เมื่อไร เมื่อใด และ อย่างไร อะไร`.split(/\s+/),
);

/** Japanese and Chinese particles and question words, as the dictionary cuts them. */
const PARTICLE = /^(?:\p{sc=Hiragana}{1,2}|[的了是在和吗呢何谁哪]|什么|哪[个些里]|多少)$/u;

const isStopWord = ({ typed, quoted, prefix }: Term): boolean =>
  !quoted &&
  !prefix &&
  (PARTICLE.test(typed) ||
    typed
      .normalize('NFC')
      .toLowerCase()
      .split(/['’]/)
      .every((word) => word !== '' && STOP_WORDS.has(word)));

/** A capital inside a sentence makes a name of a stop word: "IT", "Will", "plan A". */
const isName = ({ typed }: Term, index: number): boolean =>
  /^\p{Lu}{2,}$/u.test(typed)
    ? !/^(?:AND|OR|NOT)$/.test(typed)
    : index > 0 && /^\p{Lu}/u.test(typed) && !/^I\b/.test(typed);

/** The terms that say what is wanted. If all are stop words, all of them do. */
export function withoutStopWords(terms: Term[]): Term[] {
  const kept = terms.filter((term, index) => !isStopWord(term) || isName(term, index));
  return kept.length > 0 ? kept : terms;
}

/** The words with which a question points at notes, and which the notes themselves seldom use in that sense. */
const QUESTION_WORDS = new Set(
  wordsOf(`
    according discuss discussed discusses discussing discussion discussions describe explain summarise summarize summary
    say said says talk talked talking tell told mention mentioned think thinks thought opinion opinions regarding
    concerning write wrote notes`),
);

export const isQuestionWord = ({ words }: Term): boolean => words.every((word) => QUESTION_WORDS.has(word));
