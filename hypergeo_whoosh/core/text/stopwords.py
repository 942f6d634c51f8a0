"""English words that say nothing of a text's topic, as lower-case surface forms."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# HypergeoAnalyzer leaves these out of an index, so a change here changes what users' existing
# indexes match. No word with a common second life as a noun or a name belongs here.
FUNCTION_WORDS = _words("""
    a an the this that these those such some any each every either neither both all another other
    i me my myself we our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    what which whom whose when where why how whether whatever whichever whoever whenever wherever
    am is are was were be been being have has had having do does did doing
    can cannot could might must ought shall should will would
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't
    needn't shan't shouldn't wasn't weren't won't wouldn't s ll ve
    about above across after against along among amongst around as at before below beside besides
    between by during for from in into of on onto per than through throughout to toward towards
    until unto upon via with within
    and or nor but if because although though unless whereas while whilst since so yet
    not also then there here thus hence therefore however moreover furthermore very too just
""")

# Worth finding when someone asks for them ("May", "WHO", "down"), but not worth learning from.
_WEAK_WORDS = _words("""
    who us may mine no none one ones own same others several many much more most few fewer less
    least lot lots enough anybody anyone anything everybody everyone everything nobody nothing
    somebody someone something anywhere everywhere elsewhere nowhere somewhere anyhow anyway
    somehow sometime sometimes
    up down out off over under again away back behind beneath beyond despite except inside outside
    like unlike near till underneath versus without amid alongside
    already always ever never often usually now once soon still later afterwards meanwhile
    almost quite rather really fairly somewhat mostly mainly merely nearly only even else indeed
    instead perhaps maybe probably possibly actually certainly especially particularly simply
    otherwise nevertheless nonetheless accordingly consequently namely respectively together
    further well yes etc eg ie viz vs et al
    hereby herein thereafter thereby therein thereof whereby wherein whereupon whence former latter
    become becomes became becoming seem seems seemed seeming get gets got gotten getting
    go goes went gone going come comes came coming make makes made making take takes took taken
    taking give gives gave given giving put puts let lets say says said saying done
    use uses used using
    aren couldn didn doesn don hadn hasn isn mustn shouldn wasn weren wouldn d m t re
""")

# What people wrap a question in: "please tell me whether anything is known regarding ...".
_QUESTION_FILLER = _words("""
    please thanks want wants wanted wish need needs needed interested looking find tell know known
    describe describes described describing discuss discusses discussed discussing explain
    concerning regarding pertaining according available possible various particular
""")

# Other stop words tell the questions of a FAQ apart. These only hold a sentence together.
GLUE = _words("""
    a an the this that it and or if of in on at to for from by with as is are be have has
    do does i my me we you your its there
""")

ENGLISH = FUNCTION_WORDS | _WEAK_WORDS | _QUESTION_FILLER
