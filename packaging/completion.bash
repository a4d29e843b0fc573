# shellcheck shell=bash
# Completion for cuemu. Commands, options and their choices are read from --help.

_cuemu_first_words() { "$@" 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'; }

_cuemu() {
  local cuemu=$1 word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} option='' choices
  # bash cuts "--schedule=ra" into three words.
  if [ "$word" = = ]; then
    option=${COMP_WORDS[COMP_CWORD - 1]} word=''
  elif [ "${COMP_WORDS[COMP_CWORD - 1]}" = = ]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if [ "$COMP_CWORD" = 1 ]; then
    choices=$(_cuemu_first_words "$cuemu" --help)
  elif [ "$command" = explain ] || [ "$option" = --disable ]; then
    choices=$(_cuemu_first_words "$cuemu" explain)
  elif [ -n "$option" ]; then
    choices=$("$cuemu" "$command" --help 2>/dev/null | grep -oP -- "^  \Q$option\E=\K[a-z]+(\|[a-z]+)+" | tr '|' ' ')
  elif [[ $word == -* ]]; then
    choices=$("$cuemu" "$command" --help 2>/dev/null | grep -oP '^  \K--?[a-z-]+')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _cuemu cuemu
