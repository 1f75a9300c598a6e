#compdef sonde
# Completion for sonde, which answers for itself through `sonde __complete`.

local -a answer head candidates expl
local line meaning ret=1

answer=(${(f)"$(${~${(Q)words[1]}} __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
head=(${=answer[1]:-words 0})
if [[ $head[1] == program ]]; then
    shift $((head[2] + 1)) words
    ((CURRENT -= head[2] + 1))
    _normal
    return
fi

compset -p $head[2]
for line in $answer[2,-1]; do
    meaning=${line#*$'\t'}
    candidates+=("${${line%%$'\t'*}//:/\\:}${meaning:+:$meaning}")
done
(($#candidates)) && _describe 'sonde' candidates && ret=0
case $head[1] in
files) _files && ret=0 ;;
results) _files -g '*.sonde(-.)' && ret=0 ;;
folders) _files -/ && ret=0 ;;
esac
return ret
