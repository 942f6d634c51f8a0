"""Keys under which the inflections of an English word meet.

A stemmer would also join "university" to "universe". These rules touch inflections only, so
that one form can safely stand for another in a query that is counted. For the same reason they
leave out forms that are common words in their own right: "left", "found", "rose", "leaves".
"""

import re

RULES = 1  # Raise it with any change to a key: models and caches record the rules that made them.


def _table(text: str) -> dict[str, str]:
    """Read entries such as "go:went,gone"."""
    entries = (entry.split(":") for entry in text.split())
    return {form: base for base, forms in entries for form in forms.split(",")}


_NOUNS = _table("""
    man:men woman:women child:children grandchild:grandchildren foot:feet tooth:teeth goose:geese
    mouse:mice ox:oxen knife:knives wife:wives wolf:wolves shelf:shelves half:halves loaf:loaves
    calf:calves thief:thieves scarf:scarves wharf:wharves hoof:hooves elf:elves index:indices
    matrix:matrices vertex:vertices vortex:vortices helix:helices appendix:appendices
    criterion:criteria phenomenon:phenomena ganglion:ganglia bacterium:bacteria spectrum:spectra
    serum:sera atrium:atria stratum:strata curriculum:curricula minimum:minima maximum:maxima
    fungus:fungi nucleus:nuclei radius:radii stimulus:stimuli locus:loci focus:foci cactus:cacti
    terminus:termini bacillus:bacilli larva:larvae formula:formulae antenna:antennae
    crisis:crises thesis:theses oasis:oases bus:buses,busses gas:gases quiz:quizzes menu:menus
    guru:gurus plateau:plateaus bureau:bureaus ski:skis taxi:taxis sky:skies
    program:programme,programmes
""")
_VERBS = _table("""
    die:dies,died,dying lie:lies,lied,lying tie:ties,tied,tying sue:sued,suing owe:owed,owing
    dye:dyed free:freed go:goes,going,went,gone run:ran eat:ate,eaten drink:drank,drunk swim:swam
    fly:flew,flown drive:drove,driven ride:rode,ridden write:wrote,written speak:spoke,spoken
    break:broke,broken choose:chose,chosen freeze:froze,frozen steal:stole,stolen take:took,taken
    give:gave,given begin:began,begun sing:sang,sung grow:grew,grown know:knew,known
    throw:threw,thrown draw:drew,drawn wear:wore,worn blow:blew,blown shake:shook,shaken
    sink:sank,sunk shrink:shrank,shrunk spring:sprang,sprung swear:swore,sworn
    tear:tore,torn forget:forgot,forgotten forgive:forgave,forgiven get:got,gotten
    arise:arose,arisen rise:risen fall:fallen beat:beaten bite:bitten see:seen prove:proven
    weave:wove,woven wake:woke,woken hide:hid,hidden show:shown become:became come:came buy:bought
    bring:brought catch:caught teach:taught fight:fought seek:sought sell:sold tell:told pay:paid
    lay:laid say:said make:made build:built send:sent spend:spent lend:lent bend:bent keep:kept
    sleep:slept sweep:swept creep:crept leap:leapt hold:held lose:lost meet:met stand:stood
    mean:meant hear:heard deal:dealt learn:learnt burn:burnt dream:dreamt stick:stuck
    strike:struck hang:hung swing:swung spin:spun dig:dug flee:fled slide:slid breed:bred
""")
_IRREGULAR = _NOUNS | _VERBS
# What Porter's and Snowball's stemmers leave of some other forms.
_STEMS = _table("""
    knife:knive wife:wive wolf:wolv shelf:shelv half:halv loaf:loav calf:calv thief:thiev
    matrix:matric vortex:vortic crisi:crise bus:bu,buse gas:ga,gase bias:bia lens:len die:di,dy
    lie:ly tie:ti,ty succeed:succe exceed:exce proceed:proce staff:staf stuff:stuf cycl:cycle
    becom:becam
""")
_UNINFLECTED = frozenset(
    "news species series lens bias alias atlas canvas evening herring wedding embed earring "  # noqa: SIM905
    "outing rugged incoming".split()
)
# Without its "e", each of these is another word.
_SILENT_E = frozenset(
    "suite unite paste caste locale morale finale rationale humane urbane severe heroine "  # noqa: SIM905
    "breathe secrete".split()
)
_PREFIXED = re.compile(r"(re(?!sent)|over|under|with|out|up|mis)(.{3,})")
_PLURAL = re.compile(r"(?<=..[^su'])(?<!.is)s$|'s$")
_VERB_FORM = re.compile(r"(.*[aeiouy].*?)(?:(?<!e)ed|ing)$")
_SHORT_SYLLABLE = re.compile(r"(?:[^aeiou]|qu)*[aeiouy][^aeiouwxy]$")
_DOUBLED = re.compile(r".+[aeiou]([bdgkmnprt])\1$|.*[aeiou].*[aeiou]ll$|.*[aeiou][^aeiou]+ick$")
# Whoosh's Porter stemmer takes "-ate" and "-ize" off, but not "-ated" and "-izing".
_HALF_STEMMED = re.compile(
    r"(?!habitat)((?:[^aeiouy]*[aeiouy]+[^aeiouy]+){2,}[iu]?)(?:(?<![^i]m|cr)at|iz)$"
)


def stem_key(stem: str) -> str:
    """Mend what English stemmers split: "admitt" from "admit", "operat" from "oper"."""
    if (base := _base(stem)) != stem:
        return word_key(base)
    if stem.endswith(("at", "iz")) and (half := _HALF_STEMMED.match(stem)):
        return _evened(half[1])
    return _evened(_STEMS.get(stem, stem))


def word_key(word: str) -> str:
    """Strip an unstemmed word's plural and verb endings: "directories" meets "directory"."""
    word = _base(word)
    if word not in _UNINFLECTED:
        word = _PLURAL.sub("", word)
    if word not in _UNINFLECTED and (verb := _VERB_FORM.match(word)):
        # "hoping" is from "hope", and "hopping" from "hop".
        silent = _SHORT_SYLLABLE.match(verb[1]) or verb[1] in ("unit", "past", "breath", "secret")
        word = verb[1] + "e" if silent else verb[1]
    elif word.endswith("eed") and len(word) > 5 and not word.endswith(("ceed", "bleed", "breed")):
        word = word[:-1]
    word = _base(word)
    silent_e = word in _SILENT_E or len(word) <= 3 or _SHORT_SYLLABLE.match(word[:-1])
    if word.endswith("e") and not silent_e:
        # "boxes" is from "box" and "houses" from "house": without the "e" both agree.
        return _without_s(word[:-1])
    return _evened(word)


def _base(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if (prefixed := _PREFIXED.fullmatch(word)) and prefixed[2] in _VERBS:
        return prefixed[1] + _VERBS[prefixed[2]]
    return word[:-2] + "an" if word.endswith("men") and len(word) > 5 else word


def _evened(word: str) -> str:
    """Undo the changes of spelling that an ending brings: "admitt", "panick", "fli"."""
    if _DOUBLED.match(word) and word not in ("butt", "mitt", "purr"):
        return word[:-1]
    if word.endswith("y") and len(word) > 2 and word != "sky":
        word = word[:-1] + "i"
    return _without_s(word)


def _without_s(word: str) -> str:
    """Stemmers take "virus" and "analysis" for plurals, so both kinds of word end short."""
    if len(word) > 4 and word.endswith("us") and word[-3] not in "aeo" and word != "status":
        return word[:-1]
    return re.sub(r"(?<=.[^aeo][aeoy]s)is?$", "", word) if word.endswith(("si", "sis")) else word
