#!/usr/bin/env bash
# Tables as their authors meant them: the ends, the direction, the weights and the time. Where there
# are two plausible readings, the refusal gives a --columns that works.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# write LINE...: into t.csv.
write() {
    printf '%s\n' "$@" >t.csv
}

# means EDGES [OPTION...]
means() {
    same "$1" "$(edges_of t.csv "${@:2}")"
}

# reaches SOURCE DISTANCES [OPTION...]
reaches() {
    run "${ranks:-1}" --graph t.csv --sssp "$1" "${@:3}"
    same "$2" "$(table distances | sed 's/,[^, ]*\( \|$\)/\1/g')"
}

# circles COUNTS [OPTION...]: the cycles of length 2 and 3.
circles() {
    run "${ranks:-1}" --graph t.csv --cycles 3 "${@:2}"
    same "$1" "$(table cycles | sed 's/0,[23],//g')"
}

pasted() {
    sed -n '1s/.*--columns //p' stderr.txt
}

# asks PART EDGES: the table is refused with its columns listed, and the guess gives these edges.
asks() {
    refused "$1" oxbow convert t.csv out.h5
    contains "t.csv:" "$(head -n 1 stderr.txt)"
    contains $'The columns, and their first values:\n    1  ' "$(cat stderr.txt)"
    means "$2" --columns "$(pasted)"
}

# The ends.
ring="5,6,1.5 6,7,2 7,5,3"
for header in edge,node1,node2,length link_id,A,B,length LINK,i,j,km ,u,v,w 'Unnamed: 0,from_zone,to_zone,minutes' \
    NO,FROMNODENO,TONODENO,LENGTH id,start,end,cost step,nameOrig,nameDest,amount fid,tail,head,dist \
    '# id,source,target,length' '#id source target length' '% columns: id, from, to, km.' '#,src,dst,weight' \
    $'sep=,\n# id,source,target,length'; do
    write "$header" 0,5,6,1.5 1,6,7,2 2,7,5,3
    means "$ring"
done
for header in s,t,w f,t,c i,j,v i,j,x x,y,w row,col,data A,B,DISTANCE V1,V2,V3; do
    write "$header" 1,2,2 2,3,3
    means "1,2,2 2,3,3"
done
for header in id,p,q,length n,p,q,length year,importer,exporter,value; do
    write "$header" 0,5,6,1.5 1,6,7,2 2,7,5,3
    refused "the source and the target" oxbow info t.csv
    circles "0 1" --columns "$(pasted)"
done
write 0,5,6,1.5 1,6,7,2 2,7,5,3
asks "two pairs" "$ring"
write '# Roads from here to' '5 6 1.5 1' '6 7 2 1'
means "5,6,1.5,1 6,7,2,1"
write '2024-01-01,ann,bob' '2024-01-02,bob,ann'
means "ann,bob,1 bob,ann,1"
write '31220 5 6' '31220 6 7' '31240 7 5'
asks "two pairs" "5,6,1 6,7,1 7,5,1"
write ZZ,41,AAA,1,BBB,2 ZZ,41,BBB,2,CCC,3 ZZ,41,CCC,3,AAA,1
refused "the source and the target" oxbow info t.csv
contains skip,skip,source,skip,target "$(pasted)"
write head,relation,tail ann,likes,bob bob,knows,cy cy,likes,ann
refused "source and the target" oxbow info t.csv
write person,friend,relation ann,bob,likes bob,cy,knows cy,ann,likes
circles "0 1" --header yes
write u,v,source,length 1,2,survey,5 2,3,map,6
means "1,2,5 2,3,6"
write origin,destination,from_node,to_node 1,9,1,2 1,9,2,3
refused "two pairs" oxbow info t.csv
write from,km,lanes 1,2,3
refused "no two columns are evidently" oxbow info t.csv

write 'Timestamp,From Bank,Account,To Bank,Account,Amount Received,Receiving Currency,Amount Paid,Payment Currency,Payment Format,Is Laundering' \
    '2022/09/01 00:10,010,80A1,020,80B2,50.00,Euro,50.00,Euro,ACH,1' \
    '2022/09/01 03:20,020,80B2,020,80C3,49.00,Euro,49.00,Euro,ACH,1' \
    '2022/09/02 00:30,020,80C3,010,80A1,48.00,Euro,48.00,Euro,ACH,1'
asks "source=From Bank,target=To Bank, and source=3 (Account),target=5 (Account)" "80A1,80B2,50,50 80B2,80C3,49,49 80C3,80A1,48,48"
refused "as in source=3 or source=5" oxbow info t.csv --columns source=Account,target=Account
same "+ 80A1 80B2|+ 80B2 80C3|commit 2022-09-01|+ 80C3 80A1|commit 2022-09-02" \
    "$(oxbow generate updates --replay t.csv --columns source=3,target=5 --every 1d --out - --quiet | paste -sd '|')"
write TXN_ID,ACCOUNT_ID,COUNTER_PARTY_ACCOUNT_NUM,TXN_AMOUNT_ORIG,start,end 1,15,25,10.5,1,1 2,25,35,10.5,2,2 3,35,15,10.5,3,3
asks "source and the target" "15,25,10.5 25,35,10.5 35,15,10.5"
refused "no row gives an edge between two vertices" run 2 --graph t.csv --columns source=start,target=end
for period in start,end,1,2,3 from,to,1700000000,1700000001,1700000002; do
    IFS=, read -r first last a b c <<<"$period"
    write "customer_id,partner_id,$first,$last" "15,25,$a,$b" "25,35,$b,$c" "35,15,$a,$c"
    refused "two pairs" oxbow info t.csv
done
write '5 5' '6 6'
refused "no row gives an edge" oxbow info t.csv

write user_id,item_id,timestamp,state_label,comma_separated_list_of_features "0,0,0.0,0$(printf ',0.1%.0s' {1..300})" \
    "1,2,77.0,0$(printf ',0.2%.0s' {1..300})" "2,1,131.0,0$(printf ',0.2%.0s' {1..300})"
circles "1 0"
same "+ 0 0|commit|+ 1 2|commit|+ 2 1|commit" \
    "$(oxbow generate updates --replay t.csv --columns source=user_id,target=item_id --every 1m --out - --quiet | sed 's/ 1970.*//' | paste -sd '|')"
write 'from to' '1 5 6' '2 6 7' '3 7 5'
refused "one field more than the header" oxbow info t.csv
circles "0 1" --columns "$(pasted)"
write '   source  target  weight' '0      10      20       5' '1      20      30       6'
asks "one field more than the header" "10,20,5 20,30,6"
write 0,10,20,5.5 1,20,30,6.5 3,30,40,1.5 4,40,10,2.5
asks "two pairs" "10,20,5.5 20,30,6.5 30,40,1.5 40,10,2.5"
write '0 0 1 0.2' '1 0 6 0.5' '2 1 2 0.1' '3 6 2 0.3'
asks "two pairs" "0,1,0.2 0,6,0.5 1,2,0.1 6,2,0.3"
seq 900 | awk '{ print $1 * 7919 % 2000 "," $1 * 5 % 97 "," $1 * 7 % 101 }' >t.csv
refused "--columns skip,source,target" oxbow info t.csv
write 'node X Y' '1 690309 1976022' '2 683649 1973025'
refused "the source and the target" oxbow info t.csv
for header in cited,citing followee_id,follower_id Nach,Von credit_account,debit_account DOLocationID,PULocationID; do
    write "$header" 2,1 3,2
    means "1,2,1 2,3,1"
done

# Text above the edges, and a header that could be an edge.
write 'Exported by the survey tool' 'Nodes 3' 'Edges 3' '1 2 5' '2 3 5' '3 1 5'
refused "pass --skip-lines 3" oxbow info t.csv
means "1,2,5 2,3,5 3,1,5" --skip-lines 3
write 'Who knows whom in town' 'and since when' 'ann bob' 'bob cy' 'cy ann'
refused "pass --skip-lines 2" oxbow info t.csv
write 'Exported by the survey tool' '1 2 5' '2 3 5'
means "1,2,5 2,3,5"
write 'from node to node length' '1 2 5' '2 3 5'
refused "the header has more words than the rows have fields" oxbow info t.csv
means "1,2,5 2,3,5" --columns "$(pasted)"
write Airport,Connection JFK,LAX LAX,SFO SFO,JFK
refused "could be an edge or a header" oxbow info t.csv
means "JFK,LAX,1 LAX,SFO,1 SFO,JFK,1" --header yes
write ann,bob cyd,dan eve,fay
means "ann,bob,1 cyd,dan,1 eve,fay,1"
for header in V1,V2 x,y hero1,hero2 person_a,person_b; do
    write "$header" ann,bob cyd,dan eve,fay
    refused "could be an edge or a header" oxbow info t.csv
done
write a,b c,d e,f
means "a,b,1 c,d,1 e,f,1"
write n1,n2 n3,n4 n5,n6
means "n1,n2,1 n3,n4,1 n5,n6,1"
write 0,1 ann,bob bob,cyd
means "ann,bob,1 bob,cyd,1"
for cell in '' n/a '14 km'; do
    write city1,city2,km "Paris,Rome,$cell" Rome,Oslo,900 Oslo,Paris,800
    run 1 --graph t.csv --cycles 3
    same 3,3 "$(table batches | cut -d, -f7,8)"
done
write '"from","to"' '"a","b"' '"b",NA'
refused "t.csv:3: a vertex is missing" oxbow info t.csv
write '"from" "to"' '"1" "a" "b"' '"2" "b" NA'
refused "t.csv:3: a vertex is missing" oxbow info t.csv
# Files that were joined repeat their byte-order mark, and their header, however long it is.
mark=$'\xef\xbb\xbf' header=from,to$(printf ',remark%d' {1..80})
write "${mark}a,b" b,c "${mark}c,a"
circles "0 1"
write "$mark$header" a,b b,c "$mark$header" c,a
means "a,b,1 b,c,1 c,a,1"
for rows in '#a,#b' $'#a b\n#b c' $'source target\n#a #b'; do
    write "$rows"
    refused "the file has no rows, unless '#" oxbow info t.csv
done
refused "the file has no rows, unless '#" run 1 --events <(echo '#a #b 5') --every 1d --cycles 2
write '#source,target' '# nothing yet'
prints_nothing edges_of t.csv
write sender_iban,receiver_iban DE1,DE2
means "DE1,DE2,1"

# The direction.
write '# Undirected graph: x.ungraph.txt' '# Nodes: 3 Edges: 3' $'# FromNodeId\tToNodeId' $'0\t1' $'0\t2' $'1\t2'
ranks=2 circles "3 2"
contains '"undirected": true' "$(oxbow info t.csv --json)"
sed -i '$d' t.csv
refused "t.csv:2: the comment declares 3 edges, but the file has 2; is it truncated? To read it as it is, pass --skip-lines 2 --undirected" \
    run 2 --graph t.csv
circles "2 0" --skip-lines 2 --undirected

write id,source,target,cost,reverse_cost 1,1,2,10,10 2,2,3,10,15 3,4,3,5,5
ranks=3 reaches 3 "1,25 2,15 3,0 4,5"
means "1,2,10 2,3,10 4,3,5" --columns skip=reverse_cost
write id,source,target,cost,reverse_cost 1,1,2,10,-1 2,2,3,10,15 3,4,3,-1,5
reaches 1 "1,0 2,10 3,20 4,25"
circles "1 0"
write gid,length,source,target,cost,reverse_cost,cost_s,reverse_cost_s,one_way,oneway,x1,y1,x2,y2 \
    1,7,1,2,10,-10,1,-1,1,YES,0,0,1,1 2,8,2,3,20,30,2,3,2,NO,1,1,2,2 3,9,3,4,-1,-1,-1,-1,0,UNKNOWN,2,2,3,3
means "1,2,10 2,3,20 3,2,30"
means "1,2,1,7 2,3,2,8 3,2,3,8" --columns weight=cost_s,weight=length
contains '"vertices": 4' "$(oxbow info t.csv --json)"
write source,target,cost,rcost 1,2,5,6 2,3,5,
refused "t.csv:3: a weight is empty, and a negative one says that there is no edge. That is in column 4 ('rcost')" run 1 --graph t.csv --cycles 2

while read -r name forward both backward; do
    write "link_id,from_node_id,to_node_id,$name,length" "1,1,2,$forward,100" "2,3,2,${both//_/},50" "3,3,4,$forward,70"
    reaches 1 "1,0 2,100 3,150 4,220"
    [[ -z $backward ]] || { echo "4,5,4,$backward,1" >>t.csv && means "1,2,100 2,3,50 3,2,50 3,4,70 4,5,1"; }
done <<END
directed 1 0
directed TRUE False
directed t f
dir_flag 1 0 -1
direction 1.0 0.0 -1.0
Dir forward both backward
oneway yes _ -1
oneway F B T
ONE_WAY FT _ TF
two_way no yes
Type Directed Undirected
END
means "1,2,100 3,2,50 3,4,70" --columns skip=Type
write u,v,richtung,km 1,2,0,5 2,3,-1,6
means "1,2,5 2,1,5 3,2,6" --columns direction=richtung
means "1,2,5 2,1,5 2,3,6 3,2,6" --columns direction=richtung --undirected --merge sum
write from_node_id,to_node_id,dir_flag,directed,length 1,2,-1,1,5 2,3,0,1,6
means "1,2,5 2,3,6"
write link_id,a_node,b_node,direction,time_ab,time_ba 1,1,2,0,5,6 2,2,3,-1,,7 3,3,4,1,8,
means "1,2,5 2,1,6 3,2,7 3,4,8"
for compass in N,S,NE north,south,NB 0,90,270; do
    IFS=, read -r a b c <<<"$compass"
    write from,to,direction,km "1,2,$a,5" "2,3,$b,6" "3,4,$c,7"
    means "1,2,5 2,3,6 3,4,7"
done
write route_id,direction,from_stop,to_stop,minutes R1,0,A,B,5 R1,1,B,C,4
asks "may have another meaning" "A,B,5 B,C,4"
write from_node_id,to_node_id,directed,dir_flag,length 4,13,,1,7 13,4,,-1,8
asks "may have another meaning" "4,13,7 13,4,8"
write gid,source,target,cost,reverse_co 1,1,2,5,6 2,2,3,4,-1
asks "('reverse_co') seems to be the cost" "1,2,5 2,1,6 2,3,4"
write account,direction,counterparty,amount 1,in,2,5 2,out,3,6
refused "'in' is not a direction" oxbow info t.csv
write from,direction,to,amount 1,in,2,5 2,out,3,6
means "1,2,5 2,3,6"
for values in 1,2 T,F; do
    write from,to,oneway,km "1,2,${values%,*},5" "2,3,${values#*,},6"
    refused "is not a direction" oxbow info t.csv
    means "1,2,5 2,3,6" --columns "$(pasted)"
done
write source,target,length,car_forward,car_backward 1,2,5,Residential,Forbidden
asks "no column tells which rows have one" "1,2,5"
write u,v,key,oneway,reversed,length,travel_time 1,2,0,False,False,5,1 2,1,0,False,True,5,3
means "1,2,5,1 2,1,5,3"
# The graph is undirected only if every row is, wherever the first that is not.
{ echo source,target,directed && seq 1500 | sed 's/$/,0,false/'; } >t.csv
contains '"undirected": true' "$(on 2 info t.csv --json)"
echo 0,2000,true >>t.csv
contains $'"edges": 3001,\n  "undirected": false' "$(on 2 info t.csv --json)"

# The weights.
write u,v,key,osmid,lanes,name,length '1,2,0,91,2,Elm St,140.5' '2,3,0,92,2,Oak St,60.5' '1,3,0,93,1,Ash St,400'
reaches 1 "1,0 2,140.5 3,201"
contains "(edge list with columns source=u,target=v,weight=length)" "$(oxbow info t.csv)"
reaches 1 "1,0 2,2 3,1" --columns weight=lanes
reaches 1 "1,0 2,1 3,1" --columns source=u,target=v
write u,v,key,osmid,name,length,lanes '1,2,0,91,Elm St,140.5,2' '2,3,0,92,Oak St,60.5,' '1,3,0,93,Ash St,400,1'
circles "0 0"
reaches 1 "1,0 2,140.5 3,201"
write Airline,AirlineID,Source,SourceID,Dest,DestID,Codeshare,Stops,Equipment ZZ,41,AAA,1,BBB,2,,0,CR2 ZZ,41,BBB,2,CCC,3,,0,320 ZZ,41,CCC,3,AAA,1,,0,738
circles "0 1"
write link_id,from_node_id,to_node_id,toll,capacity,free_speed,lanes,vdf_alpha,length 1,1,2,0,900,50,2,0.15,7
means "1,2,7"
for header in u,v,km,minutes u,v,km,comfort a,b,c,d from,to,alpha,beta u,v,length,capacity; do
    write "$header" 1,2,4,9 2,3,5,8
    means "1,2,4,9 2,3,5,8"
done
write u,v,is_bridge,edge_no,year,nlanes,bikeid,to_ward 1,2,0,7,1990,2,5,5 2,3,1,8,1991,3,6,6
means "1,2,1 2,3,1"
write u,v,spuren,km 1,2,2,4 2,3,1,5
asks "the numbers in column 3 ('spuren')" "1,2,4 2,3,5"
write u,v,km,paved 1,2,4,0 2,3,5,1
asks "('paved')" "1,2,4 2,3,5"
write id,u,v,name,stars 1,1,2,x,4
asks "('stars')" "1,2,4"
write from,to,price '1,2,5 km'
refused "t.csv:2: '5 km' is not a weight: weights are finite numbers. That is in column 3 ('price')" run 1 --graph t.csv --sssp 1
write from,to,time A,B,0:05 B,C,0:06
refused "'0:05' is not a weight" run 1 --graph t.csv --sssp A
write 'from;to;amount' '1;2;1.200' '2;3;0,5'
refused "the point in '1.200' could mark thousands" run 1 --graph t.csv --sssp 1
write u,v,length,travel_time 1,2,,4 2,3,,5
refused "('length') could be a weight" run 1 --graph t.csv --sssp 1

# A weight that the run does not need stops nothing, wherever it is. Nor is it ever made up.
printf '+ 1500 0 7 8\n+ 0 2\n= 0 1 5 5\n' >t.updates
for cell in '' NA inf '"[1, 2]"'; do
    { echo u,v,km,minutes && seq 0 1498 | awk '{ print $1 "," $1 + 1 ",1,2" }' && echo "1499,1500,1,$cell" && echo 2,0,1,2; } >t.csv
    rm -f state.h5
    run 3 --graph t.csv --updates t.updates --cycles 3 --checkpoint state.h5
    same "0,2,0 0,3,1 1,2,1 1,3,1" "$(table cycles)"
    refused "t.csv:1501: " run 2 --graph t.csv --sssp 0
    same source=u,target=v,weight=km "$(pasted)"
    refused "state.h5 has no weights that paths can use" run 1 --graph state.h5 --sssp 0
    refused "column 4 ('minutes')" oxbow convert t.csv t.h5
    [[ $cell == *[* ]] || contains "weights passed over" "$(oxbow info t.csv 2>/dev/null)"
done
refused "column 4 ('minutes')" oxbow info t.csv
write source,target,weight,note a,b,1,'"two' 'lines"' b,a,2,ok
refused "t.csv:2: the quotes" run 1 --graph t.csv --cycles 2
write "u,v$(printf ',note%d' {1..200}),length" "1,2$(printf ',x%.0s' {1..200}),5"
means "1,2,5"
write "u,v$(printf ',note%d' {1..300})" 1,2
refused "more columns than the limit of 255" oxbow info t.csv

# A duration or a skipped column after a date is not its time of day.
for column in duration hour; do
    write "from,to,date,$column" 1,2,2024-03-01,02:05:00
    roles=source=from,target=to,time=date
    [[ $column == duration ]] || roles+=,skip=$column
    contains "commit 2024-03-01T00:00:00Z" "$(oxbow generate updates --replay t.csv --every 1h --columns $roles --out - --quiet)"
done

# Objectives keep their names, through HDF5 and checkpoints.
printf 'u,v,km,"Zeit, ""min"" \xe4"\n1,2,4,9\n' >t.csv
oxbow convert t.csv named.h5 --quiet
contains 'objective 0 (km): from 4' "$(oxbow info named.h5)"
write u,v,km,minutes 1,2,4,9
oxbow convert t.csv named.h5 --quiet
echo '+ 2 3 1 1' >t.updates
rm -f state.h5
ends_with 75 run 2 --graph named.h5 --updates t.updates --sssp 1 --checkpoint state.h5 --stop-after 0
run 1 --updates t.updates --sssp 1 --checkpoint state.h5 --resume
same "1,0, 2,9,1 3,10,2" "$(table distances --objective minutes)"
contains "from 1, objective 1 (minutes): " "$(oxbow info out.h5)"
contains '"objective_names": ["km", "minutes"]' "$(oxbow info out.h5 --json)"
same "source,target,weight_0,weight_1" "$(oxbow export state.h5 edges | head -n 1)"
refused "no objective is called 'time'; there is objective 0 (km), objective 1 (minutes)" oxbow path out.h5 --to 2 --objective time
contains "weights as the updates give them" "$(oxbow run --updates <(echo '+ 1 2 5') --sssp 1 2>/dev/null)"

# No road here costs 1 km and 1 minute.
write u,v,km,minutes 1,2,10,1 1,2,1,10 2,3,1,1
for ranks in 3 1; do
    refused "--merge best" run $ranks --graph t.csv --mosp 1
    means "1,2,1,10 2,3,1,1" --merge best
done
is_empty "$(run 1 --graph t.csv --sssp 1 2>&1)"
run 1 --graph t.csv --mosp 1 --merge min
contains ",2,2" "$(table mosp)"
oxbow convert t.csv blended.h5 --quiet 2>/dev/null
refused "Convert its text again with --merge best" run 1 --graph blended.h5 --mosp 1
refused "Convert its text again" run 1 --graph blended.h5 --mosp 1 --merge best
echo 1,2,1,1 >>t.csv
run 2 --graph t.csv --mosp 1
write u,v,km,minutes 1,2,1,9 1,2,1,8 1,2,2,0
means "1,2,1,8" --merge best

# A cost. Each row is summed before the merge, and a column may be negative.
write 'u,v,Travel Time,lanes,toll' 1,2,10,2,0 1,2,1,2,100 2,3,4,1,-8
ranks=2 means "1,2,10 2,3,2" --cost '"travel time" + TOLL*0.25'
contains '"objective_names": ["\"travel time\" + TOLL*0.25"]' "$(oxbow info out.h5 --json)"
means "1,2,-23 2,3,3" --cost '-2.5e-1*toll - -lanes'
refused "t.csv:4: weight -4 is negative" run 1 --graph t.csv --sssp 1 --cost "'travel time'+toll"
refused "has no column 'tol'; it has u, v, Travel Time, lanes, toll" oxbow info t.csv --cost tol
refused "'u' is the source" oxbow info t.csv --cost u+toll
refused "makes column 4 ('lanes') a weight" oxbow info t.csv --cost toll --columns weight=lanes
for cost in toll+ toll+1 'toll*lanes' '2*toll*3' toll/2 'travel time' '"toll' '1e999*toll'; do
    refused "Write a sum of columns" oxbow info t.csv --cost "$cost"
done
# A fused multiply-add gives 5.551115123125783e-17 for the first, and another order 1 for the second.
write u,v,a,b,c 1,2,-1,10,0 2,3,1e16,10,-1e16
means "1,2,0 2,3,0" --cost 'a+0.1*b+c'
write u,v,dir,time_ab,time_ba,toll,x,y 1,2,0,3,5,10,100,200
means "1,2,108 2,1,210" --cost 'time_ab+0.5*toll+x' --columns weight=x,reverse=y
write u,v,km,oneway 1,2,3,0 2,3,3,1
means "1,2,3 2,1,3 2,3,5" --cost 'km+2*oneway'
write "1 2 {'km': 3, 'lanes': 2}"
means "1,2,7" --cost 'km+2*lanes'
write 'a 1 2 3 -4' 'a 2 3 1 2'
means "1,2,1 2,3,2" --cost 'weight_0+0.5*weight_1'
refused "the edge from 1 to 2: weight -1 is negative" run 1 --graph t.csv --weights t.csv --sssp 1 --cost weight_0+weight_3
refused "Convert its text again" oxbow info blended.h5 --cost km+minutes
refused "updates give the sum" run 1 --updates t.updates --sssp 1 --cost km
echo '+ 2 3 1' >t.updates
rm state.h5
ends_with 75 run 2 --graph named.h5 --cost 'km+0.5*minutes' --updates t.updates --sssp 1 --checkpoint state.h5 --stop-after 0
refused "made with --cost=km+0.5*minutes, but this run has --cost=km+minutes" \
    run 1 --cost km+minutes --updates t.updates --sssp 1 --checkpoint state.h5 --resume
run 1 --cost 'KM + minutes*.5' --updates t.updates --sssp 1 --checkpoint state.h5 --resume
same "1,0, 2,8.5,1 3,9.5,2" "$(table distances)"
same "1,2,8.5 2,3,1" "$(edges_of state.h5 --cost 'km+0.5*minutes')"
write time,from,to,amount,fee 1700000000,1,2,9,2 1700000001,2,3,11,-2 1700000002,1,3,20,1
run 1 --events t.csv --every 1d --cost amount+fee --min-weight 10 --sssp 1
same "1,0, 2,11,1 3,21,1" "$(table distances)"

# A spreadsheet's error value is no comment and no label, wherever its row stands.
for value in '#N/A' '#REF!' '#DIV/0!' '#NAME?' '#NV' '#¡REF!' '#Н/Д'; do
    write source,target 1,2 "$value,3"
    refused "t.csv:3: '$value' is a spreadsheet's error value" oxbow info t.csv
done
write 'A title' '#N/A;3' '1;2'
refused "t.csv:2: '#N/A' is a spreadsheet's" oxbow info t.csv
{ seq -f '%g 1' 2 5000 && echo '#N/A 1'; } >t.csv
refused "t.csv:5000: '#N/A' is a spreadsheet's" run 2 --graph t.csv
write source,target a,b 'b,#N/A'
refused "if #N/A is its label" oxbow info t.csv
write source,target 'b,"#N/A"'
oxbow convert t.csv quoted.csv --quiet
contains "2 vertices" "$(oxbow info quoted.csv)"
write '#TODO!' '#NOTE! read this' '# N/A,1' '#5,6' 1,2
contains "2 vertices" "$(oxbow info t.csv)"
finish
