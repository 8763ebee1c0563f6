// Shows which of a Rulemill card's examples an edited pattern matches.
// The card brings its examples as tokens (rulemill/studio/preview.py); tests hold this code to the real matcher.
// The braces keep these names apart from other plugins in the same script.
{
  const GAP = /(?:\.{3,}|…)+/;
  const SEPARATORS = /[\s-]+|,(?!\d)/;
  const UNSPACED = /([\u3041-\u3096\u30a1-\u30fa\u30fc\u4e00-\u9fff])/;
  const ELISION = /^((?:[cdjlmnst]|\p{L}*qu)')([aeiouyhàâéèêîôœ].*)$/u;
  const PLAIN_WORD = /^(?:\d|(?=\p{L})[\p{sc=Latn}\p{sc=Grek}\p{sc=Cyrl}\p{sc=Hang}\p{sc=Arab}\p{sc=Hebr}])+$/u;

  /** The pattern's phrases as lists of words, or a message. What only Rulemill can read is not guessed at. */
  const parse = (typed, preview) => {
    const known = new Set([
      ...preview.sentences.flat(2).map(([word]) => word),
      ...preview.constructs.flatMap((construct) => construct.split(" ")),
    ]);
    const spellings = new Map(Object.entries(preview.spellings));
    const phrases = typed.split(GAP).map((part) =>
      Array.from(part.replace(/[’‘ʼ`´]/g, "'"), (character) => [...character.toLowerCase()][0])
        .join("")
        .split(SEPARATORS)
        .flatMap((piece) => piece.split(UNSPACED))
        .flatMap((piece) => piece.match(ELISION)?.slice(1) ?? [piece])
        .filter(Boolean)
        .map((word) => spellings.get(word) ?? word),
    );
    if (phrases.some((phrase) => !phrase.length)) return { message: 'Each "..." needs a word on both sides.' };
    const isReadable = (word) =>
      known.has(word) || UNSPACED.test(word) || (PLAIN_WORD.test(word) && word === word.normalize("NFKC"));
    const unreadable = phrases.flat().find((word) => !isReadable(word));
    return unreadable ? { message: `No preview for “${unreadable}”. Rulemill checks it when you submit.` } : { phrases };
  };

  const standsAt = (words, phrase, at) => phrase.every((word, offset) => words[at + offset] === word);

  /** Each phrase's [first, last] word in the match that ends first, drawn as tight as possible; or null. */
  const locate = (words, phrases) => {
    let end = 0;
    for (const phrase of phrases) {
      const start = words.findIndex((_, at) => at >= end && standsAt(words, phrase, at));
      if (start < 0) return null;
      end = start + phrase.length;
    }
    const places = [];
    for (const phrase of [...phrases].reverse()) {
      end = words.findLastIndex((_, at) => at + phrase.length <= end && standsAt(words, phrase, at));
      places.unshift([end, end + phrase.length - 1]);
    }
    return places;
  };

  const judge = (text, sentences, phrases, constructs) => {
    const holds = (words, construct) => locate(words, [construct.split(" ")]);
    // A sentence that was cut short may have lost the very word that decides.
    const [cutBefore, cutAfter] = [text.startsWith("… "), text.endsWith(" …")];
    let verdict = "no match";
    for (const tokens of sentences.slice(cutBefore ? 1 : 0, cutAfter ? -1 : undefined)) {
      const words = tokens.map(([word]) => word);
      const places = locate(words, phrases);
      if (!places) continue;
      const blocker = constructs.find((each) => holds(words, each) && !phrases.some((phrase) => holds(phrase, each)));
      if (!blocker) return { verdict: "match", spans: places.map(([first, last]) => [tokens[first][1], tokens[last][2]]) };
      verdict = `no match, because of “${blocker}”`;
    }
    return { verdict: cutBefore || cutAfter ? "too long to tell" : verdict, spans: [] };
  };

  const element = (tag, className, ...children) => {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  };

  const example = (excerpt, { verdict, spans }) => {
    // Spans count code points, not JavaScript's UTF-16 units.
    const characters = [...excerpt.text];
    const slice = (start, end) => characters.slice(start, end).join("");
    const row = element("div", `rm-example${excerpt.is_counter ? " rm-counter" : ""}`);
    let done = 0;
    for (const [start, end] of spans) {
      row.append(slice(done, start), element("mark", "", slice(start, end)));
      done = end;
    }
    row.append(slice(done), " ", element("span", "rm-tag", verdict));
    row.dir = "auto";
    row.style.opacity = spans.length ? 1 : 0.6;
    return row;
  };

  const content = (typed, { excerpts, preview }) => {
    const { phrases, message } = parse(typed, preview);
    if (message) return [element("div", "rm-keys", message)];
    return [
      element("div", "rm-heading", "Your pattern on this card's texts"),
      ...excerpts.map((each, row) => example(each, judge(each.text, preview.sentences[row], phrases, preview.constructs))),
    ];
  };

  const clear = () => document.querySelector(".rm-preview")?.remove();

  const show = ({ target }) => {
    const row = target.closest?.(".rm-edit");
    const card = LSI.dataObj?.card;
    if (!row || !card?.preview) return;
    clear();
    if (!target.value.trim()) return;
    const panel = element("div", "rm-preview", ...content(target.value, card));
    panel.style.gridColumn = 2;
    row.append(panel);
  };

  // A plugin runs again for every annotation shown, so each run ends the one before.
  clear();
  window.rulemillPreview?.abort();
  window.rulemillPreview = new AbortController();
  document.addEventListener("input", show, { capture: true, signal: window.rulemillPreview.signal });
}
